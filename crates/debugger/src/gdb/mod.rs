//! A server for gdb's remote protocol.

mod registers;
mod target;

use std::io::{self, BufReader, BufWriter, Read, Write};
use std::sync::mpsc::{Receiver, TryRecvError, sync_channel};

use ::target::board::Exception;
use base::{Diagnostic, Result};
use gdbstub::common::Signal;
use gdbstub::conn::Connection;
use gdbstub::stub::state_machine::GdbStubStateMachine as State;
use gdbstub::stub::{DisconnectReason, GdbStub, SingleThreadStopReason as Reason};

use self::target::Stub;
use crate::session::{Halt, SLICE, Session};

struct Output<W: Write>(BufWriter<W>);

impl<W: Write> Connection for Output<W> {
    type Error = io::Error;

    fn write(&mut self, byte: u8) -> io::Result<()> {
        self.0.write_all(&[byte])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// A thread reads, so that gdb can interrupt a program that runs.
fn listen(input: impl Read + Send + 'static) -> Receiver<u8> {
    let (sender, receiver) = sync_channel(1 << 16);
    std::thread::spawn(move || {
        BufReader::new(input).bytes().map_while(io::Result::ok).try_for_each(|it| sender.send(it))
    });
    receiver
}

/// Serves one gdb, and `report`s each fault. Gives how the program ended, which is `Paused` if gdb has let it run on,
/// and nothing if gdb has killed it or gone away.
pub fn serve(
    session: &mut Session<'_>,
    input: impl Read + Send + 'static,
    output: impl Write,
    report: &dyn Fn(&Diagnostic),
) -> Result<Option<Halt>> {
    let words = &session.target.addressing;
    if !words.data_word.is_byte() || !words.code_word.is_byte() {
        let error = Diagnostic::error("gdb takes addresses for those of bytes, and this CPU's count words");
        return Err(error.note("`--debug` has a prompt with the usual commands of gdb"));
    }
    let (mut stub, bytes) = (Stub::new(session), listen(input));
    let mut state = GdbStub::new(Output(BufWriter::new(output))).run_state_machine(&mut stub);
    loop {
        let current = match state {
            Ok(current) => current,
            Err(why) if why.is_connection_error() => return Ok(stub.end),
            Err(why) => return Err(Diagnostic::error(format!("cannot talk with gdb: {why}"))),
        };
        state = match current {
            State::Idle(mut gdb) => match gdb.borrow_conn().flush().ok().and_then(|()| bytes.recv().ok()) {
                Some(byte) => gdb.incoming_data(&mut stub, byte),
                None => return Ok(stub.end),
            },
            State::Running(mut gdb) => {
                match gdb.borrow_conn().flush().map_or(Err(TryRecvError::Disconnected), |()| bytes.try_recv()) {
                    Ok(byte) => gdb.incoming_data(&mut stub, byte),
                    Err(TryRecvError::Disconnected) => return Ok(None),
                    Err(TryRecvError::Empty) => match stub.run(report) {
                        Some(reason) => gdb.report_stop(&mut stub, reason),
                        None => Ok(gdb.into()),
                    },
                }
            }
            State::CtrlCInterrupt(gdb) => gdb.interrupt_handled(&mut stub, Some(Reason::Signal(Signal::SIGINT))),
            State::Disconnected(gdb) if gdb.get_reason() == DisconnectReason::Disconnect => {
                stub.disarm();
                return Ok(stub.end.or(Some(Halt::Paused)));
            }
            State::Disconnected(_) => return Ok(stub.end),
        };
    }
}

impl Stub<'_, '_> {
    /// Runs for a while, or for the one instruction that gdb has asked for.
    fn run(&mut self, report: &dyn Fn(&Diagnostic)) -> Option<Reason<u64>> {
        if let (Some(signal), Some(Halt::Fault(..))) = (self.signal, &self.end) {
            return Some(Reason::Terminated(signal));
        }
        self.end = None;
        self.arm();
        let halt = self.session.resume(if self.is_stepping { 1 } else { SLICE });
        let reason = match &halt {
            Halt::Paused => return self.is_stepping.then_some(Reason::DoneStep),
            Halt::Breakpoint => return Some(Reason::SwBreak(())),
            &Halt::Watched(address) => {
                return Some(Reason::Watch { tid: (), kind: self.watch_kind(address), addr: address });
            }
            &Halt::Exit(status) => Reason::Exited(status as u8),
            Halt::Fault(fault, exception) => {
                report(fault);
                Reason::Signal(signal(*exception))
            }
        };
        self.end = Some(halt);
        Some(reason)
    }
}

fn signal(exception: Option<Exception>) -> Signal {
    match exception {
        Some(Exception::BadFetch | Exception::BadLoad | Exception::BadStore) => Signal::SIGSEGV,
        Some(Exception::MisalignedLoad | Exception::MisalignedStore) => Signal::SIGBUS,
        Some(Exception::DivisionByZero) => Signal::SIGFPE,
        Some(Exception::IllegalInstruction) => Signal::SIGILL,
        _ => Signal::SIGABRT,
    }
}
