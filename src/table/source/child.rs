//! Binary formats, read in a child process.
//!
//! Their libraries believe the counts and the nesting that a file states. A few damaged bytes can so make
//! one ask for 64 GB or overflow the stack, and either aborts a process instead of unwinding.
//!
//! The parent sends the order and the file. The child answers with messages, and last with how it ended.

use std::io::{self, BufReader, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::binary::{self, Content, Message, Order};
use crate::child::{ChildProgram, Pipes};
use crate::diagnostics::{ErrorCode, Refusal};
use crate::table::Limits;

/// The argument that makes the program such a child.
pub const WORKER_ARGUMENT: &str = "reading-worker";

/// The last one keeps a process that died halfway from passing for a shorter table.
#[derive(Serialize, Deserialize)]
enum Reply {
    Message(Message),
    End(Result<(), Refusal>),
}

pub(super) fn read(bytes: &[u8], order: &Order, program: &ChildProgram) -> Result<Content, Refusal> {
    let (_child, Pipes { mut input, output }) = program.start(WORKER_ARGUMENT).map_err(|error| {
        Refusal::new(ErrorCode::InternalError, format!("The process that reads the file could not start: {error}."))
    })?;
    let died = |_| order.format.damaged(&"its structure is broken, or it takes too much memory");
    send(&mut input, order).and_then(|()| send_bytes(&mut input, bytes)).map_err(died)?;
    let mut output = BufReader::new(output);
    binary::collect(order, |sink| {
        loop {
            match receive(&mut output).map_err(died)? {
                Reply::Message(message) => sink(message)?,
                Reply::End(outcome) => return outcome,
            }
        }
    })
}

/// Reads one file. The process exits as soon as its standard input closes, so it never outlives the server.
pub fn serve_as_worker() -> io::Result<()> {
    let order: Order = receive(&mut io::stdin().lock())?;
    let file = receive_bytes(&mut io::stdin().lock())?;
    #[cfg(unix)]
    confine(order.limits);
    std::thread::spawn(|| {
        io::copy(&mut io::stdin(), &mut io::sink()).ok();
        std::process::exit(1);
    });
    let mut output = io::stdout().lock();
    let outcome = binary::read(file, &order, &mut |message| {
        send(&mut output, &Reply::Message(message)).map_err(|error| order.format.damaged(&error))
    });
    send(&mut output, &Reply::End(outcome))
}

/// Leaves room for the file, for cells that double as they grow, and for each column's buffers.
#[cfg(unix)]
fn confine(limits: Limits) {
    use rustix::process::{Resource, Rlimit, setrlimit};
    let bytes = limits.bytes as u64;
    let memory = bytes.saturating_mul(4).saturating_add(1 << 30);
    let seconds = 60 + (bytes >> 20);
    for (resource, most) in [(Resource::Data, memory), (Resource::Cpu, seconds), (Resource::Core, 0)] {
        // It fails only where a stricter limit already holds.
        setrlimit(resource, Rlimit { current: Some(most), maximum: Some(most) }).ok();
    }
}

fn send(output: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    send_bytes(output, &postcard::to_stdvec(value).map_err(io::Error::other)?)
}

fn send_bytes(output: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
    output.write_all(&bytes.len().to_le_bytes())?;
    output.write_all(bytes)?;
    output.flush()
}

fn receive<T: DeserializeOwned>(input: &mut impl Read) -> io::Result<T> {
    postcard::from_bytes(&receive_bytes(input)?).map_err(io::Error::other)
}

fn receive_bytes(input: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; size_of::<usize>()];
    input.read_exact(&mut length)?;
    let length = usize::from_le_bytes(length);
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length)?;
    let read = input.take(length as u64).read_to_end(&mut bytes)?;
    if read == length { Ok(bytes) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}
