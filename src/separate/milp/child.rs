//! The server's handle on a CBC child process. Dropping it kills the process.

use std::io::{BufRead, BufReader, BufWriter, Write};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Duration;

use super::protocol::{REPLY_MARK, Reply, Request, WORKER_ARGUMENT};
use crate::child::{Child, ChildProgram, Pipes};

const POLL: Duration = Duration::from_millis(10);

#[derive(Debug, thiserror::Error)]
pub enum CbcError {
    #[error("CBC could not be started: {0}")]
    Start(#[from] std::io::Error),
    #[error("The CBC process died before it answered. Submit the job again, or use engine \"auto\".")]
    Died,
}

pub struct Cbc {
    _child: Child,
    requests: Sender<Request>,
    replies: Receiver<Reply>,
}

impl Cbc {
    pub fn start(program: &ChildProgram) -> Result<Self, CbcError> {
        let (child, Pipes { input, output }) = program.start(WORKER_ARGUMENT)?;
        let (requests, to_send) = channel::<Request>();
        let (received, replies) = channel();
        // Pipe I/O blocks, so it runs on its own thread and the caller can keep polling `should_stop`.
        std::thread::Builder::new().name("cbc-pipes".into()).spawn(move || -> Option<()> {
            let mut input = BufWriter::new(input);
            let mut lines = BufReader::new(output).split(b'\n');
            for request in to_send {
                serde_json::to_writer(&mut input, &request).ok()?;
                writeln!(input).and_then(|()| input.flush()).ok()?;
                let line = lines.by_ref().map_while(Result::ok).find(|line| line.starts_with(REPLY_MARK.as_bytes()))?;
                received.send(serde_json::from_slice(&line[REPLY_MARK.len()..]).ok()?).ok()?;
            }
            None
        })?;
        Ok(Self { _child: child, requests, replies })
    }

    /// Sends a request and waits for the reply. `None` if stopped first, after which the child must not be used again.
    pub fn ask(&self, request: Request, should_stop: &dyn Fn() -> bool) -> Result<Option<Reply>, CbcError> {
        self.requests.send(request).map_err(|_| CbcError::Died)?;
        while !should_stop() {
            match self.replies.recv_timeout(POLL) {
                Ok(reply) => return Ok(Some(reply)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(CbcError::Died),
            }
        }
        Ok(None)
    }
}
