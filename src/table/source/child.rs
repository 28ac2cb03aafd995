//! Reads binary formats in a child process.
//!
//! Their libraries trust the counts and the nesting that a file states. A few damaged bytes can make one allocate 64 GB
//! or overflow the stack, and either aborts the process instead of unwinding.
//!
//! The parent sends the request and the file. The child replies with messages, and last with its result.

use std::io::{self, BufReader, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Source;
use super::binary::{self, Message, ReadRequest};
use crate::child::{ChildProgram, Pipes};
use crate::diagnostics::{ErrorCode, Refusal};
use crate::table::Limits;

/// The argument that makes the program such a child.
pub const WORKER_ARGUMENT: &str = "reading-worker";

/// `End` is required, so that a child that died halfway is not mistaken for a shorter table.
#[derive(Serialize, Deserialize)]
enum ChildOutput {
    Message(Message),
    End(Result<(), Refusal>),
}

pub(super) fn read(bytes: &[u8], request: &ReadRequest, program: &ChildProgram) -> Result<Source<'static>, Refusal> {
    let (_child, Pipes { mut input, output }) = program.start(WORKER_ARGUMENT).map_err(|error| {
        Refusal::new(ErrorCode::InternalError, format!("The process that reads the file could not start: {error}."))
    })?;
    let died = |_| request.format.damaged(&"its structure is broken, or it takes too much memory");
    send(&mut input, request).and_then(|()| send_bytes(&mut input, bytes)).map_err(died)?;
    let mut output = BufReader::new(output);
    binary::collect(request, |sink| {
        loop {
            match receive(&mut output).map_err(died)? {
                ChildOutput::Message(message) => sink(message)?,
                ChildOutput::End(outcome) => return outcome,
            }
        }
    })
}

/// Reads one file. The process exits as soon as its standard input closes, so it never outlives the server.
pub fn serve_as_worker() -> io::Result<()> {
    let request: ReadRequest = receive(&mut io::stdin().lock())?;
    let file = receive_bytes(&mut io::stdin().lock())?;
    #[cfg(unix)]
    set_resource_limits(request.limits);
    std::thread::spawn(|| {
        io::copy(&mut io::stdin(), &mut io::sink()).ok();
        std::process::exit(1);
    });
    let mut output = io::stdout().lock();
    let outcome = binary::read(file, &request, &mut |message| {
        send(&mut output, &ChildOutput::Message(message)).map_err(|error| request.format.damaged(&error))
    });
    send(&mut output, &ChildOutput::End(outcome))
}

/// Caps memory and processor time. The memory covers the file, vectors that double as they grow, and column buffers.
#[cfg(unix)]
fn set_resource_limits(limits: Limits) {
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
