//! The console: the simulator's standard input and output.

use std::collections::VecDeque;
use std::io::{ErrorKind, Read, Write};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use crate::failure::Failure;

/// How long a stream gets to deliver what may be there already. So a file is read the same way in every run.
const GRACE: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Received {
    Byte(u8),
    NotYet,
    End,
}

/// What a program can read.
pub trait Input {
    /// Takes the next byte. If it `waits`, the answer is not `NotYet`.
    fn receive(&mut self, waits: bool) -> Received;
}

impl Input for &[u8] {
    fn receive(&mut self, _: bool) -> Received {
        self.split_off_first().map_or(Received::End, |&byte| Received::Byte(byte))
    }
}

/// A reader that may have to be waited for. Nothing is read from it before the program asks.
pub struct Stream {
    reader: Option<Box<dyn Read + Send>>,
    /// What a thread reads, once it is asked without waiting.
    chunks: Option<Receiver<Vec<u8>>>,
    bytes: VecDeque<u8>,
    /// Whether more is likely to follow at once.
    is_flowing: bool,
    is_interactive: bool,
}

fn chunk(reader: &mut dyn Read) -> Option<Vec<u8>> {
    let mut bytes = vec![0; 1 << 16];
    loop {
        match reader.read(&mut bytes) {
            Err(why) if why.kind() == ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => return None,
            Ok(count) => return Some(bytes[..count].to_vec()),
        }
    }
}

impl Stream {
    pub fn new(reader: impl Read + Send + 'static, is_interactive: bool) -> Self {
        let (reader, is_flowing) = (Some(Box::new(reader) as _), !is_interactive);
        Self { reader, chunks: None, bytes: VecDeque::new(), is_flowing, is_interactive }
    }

    fn more(&mut self, waits: bool) -> Result<Vec<u8>, Received> {
        if let Some(mut reader) = self.reader.take() {
            if waits {
                let bytes = chunk(&mut reader).ok_or(Received::End)?;
                self.reader = Some(reader);
                return Ok(bytes);
            }
            let (sender, chunks) = sync_channel(1);
            std::thread::spawn(move || std::iter::from_fn(|| chunk(&mut reader)).try_for_each(|it| sender.send(it)));
            self.chunks = Some(chunks);
        }
        let chunks = self.chunks.as_ref().ok_or(Received::End)?;
        if waits {
            return chunks.recv().map_err(|_| Received::End);
        }
        let patience = if std::mem::take(&mut self.is_flowing) { GRACE } else { Duration::ZERO };
        chunks
            .recv_timeout(patience)
            .map_err(|why| if why == RecvTimeoutError::Timeout { Received::NotYet } else { Received::End })
    }
}

impl Input for Stream {
    fn receive(&mut self, waits: bool) -> Received {
        if self.bytes.is_empty() {
            match self.more(waits) {
                Ok(bytes) => (self.bytes, self.is_flowing) = (bytes.into(), !self.is_interactive),
                Err(nothing) => return nothing,
            }
        }
        self.bytes.pop_front().map_or(Received::End, Received::Byte)
    }
}

pub(crate) struct Console<'a> {
    output: &'a mut dyn Write,
    input: Option<&'a mut dyn Input>,
    /// What has been received, and not yet taken.
    next: Received,
    port: Option<u64>,
    /// Whether the last load from the port met the end of the input.
    pub has_ended: bool,
    /// Whether something has looked for input in vain.
    pub is_starved: bool,
}

impl<'a> Console<'a> {
    pub fn new(output: &'a mut dyn Write, input: Option<&'a mut dyn Input>, port: Option<u64>) -> Self {
        Self { output, input, next: Received::NotYet, port, has_ended: false, is_starved: false }
    }

    pub fn print(&mut self, byte: u8) -> Result<(), Failure> {
        self.output.write_all(&[byte]).map_err(|_| Failure::ConsoleClosed)
    }

    /// Says whether a store was to the port, and is done.
    #[cold]
    pub fn prints_quickly(&mut self, address: u64, value: u64) -> bool {
        Some(address) == self.port && self.print(value as u8).is_ok()
    }

    /// Whoever closed the output has seen enough.
    pub fn flush(&mut self) {
        self.output.flush().ok();
    }

    pub fn peek(&mut self, waits: bool) -> Received {
        if self.next == Received::NotYet {
            self.flush();
            self.next = self.input.as_mut().map_or(Received::End, |input| input.receive(waits));
            self.is_starved |= self.next == Received::NotYet;
        }
        self.next
    }

    pub fn take(&mut self, waits: bool) -> Received {
        let next = self.peek(waits);
        self.next = if next == Received::End { next } else { Received::NotYet };
        next
    }
}
