//! The ends of the debugger that touch this computer: the terminal, and gdb's pipe or socket.

use std::io::{self, IsTerminal, Read, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use base::{Diagnostic, Result};
use debugger::{Halt, Session, Terminal};
use signal_hook::consts::SIGINT;
use sim::{Input, Received};

use crate::cli::{files, report};

/// Where gdb is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Remote {
    Pipe,
    Port(u16),
}

pub(super) fn remote(text: &str) -> std::result::Result<Remote, &'static str> {
    let port = || text.strip_prefix(':').unwrap_or(text).parse().map(Remote::Port);
    if text == files::STANDARD {
        Ok(Remote::Pipe)
    } else {
        port().map_err(|_| "it must be the number of a port, or `-`")
    }
}

/// Standard input while the prompt reads it too. The program takes only what it waits for.
pub(super) struct SharedInput;

impl Input for SharedInput {
    fn receive(&mut self, waits: bool) -> Received {
        let mut byte = [0];
        match waits.then(|| io::stdin().read_exact(&mut byte)) {
            None => Received::NotYet,
            Some(Ok(())) => Received::Byte(byte[0]),
            Some(Err(_)) => Received::End,
        }
    }
}

pub(super) fn converse(session: &mut Session<'_>) -> Result<Option<Halt>> {
    let (interrupt, is_interactive) = (Arc::new(AtomicBool::new(false)), io::stdin().is_terminal());
    if is_interactive {
        signal_hook::flag::register(SIGINT, interrupt.clone())
            .map_err(|why| Diagnostic::error(format!("cannot catch interrupts: {why}")))?;
    }
    let read = &mut || {
        let mut line = Vec::new();
        let count = io::BufRead::read_until(&mut io::stdin().lock(), b'\n', &mut line).ok()?;
        (count > 0).then(|| String::from_utf8_lossy(&line).into_owned())
    };
    let out = &mut io::stdout();
    debugger::converse(session, Terminal { read, out, report: &report::show, is_interactive, interrupt: &interrupt })
}

/// Only this computer can connect, since the protocol asks for no password.
pub(super) fn serve(session: &mut Session<'_>, remote: Remote) -> Result<Option<Halt>> {
    let Remote::Port(port) = remote else { return debugger::serve(session, io::stdin(), io::stdout(), &report::show) };
    let connect = || {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        writeln!(io::stderr(), "Waiting for gdb: target remote {}", listener.local_addr()?).ok();
        let (stream, _) = listener.accept()?;
        stream.set_nodelay(true)?;
        Ok((stream.try_clone()?, stream))
    };
    let (input, output) =
        connect().map_err(|why: io::Error| Diagnostic::error(format!("cannot serve gdb on the port {port}: {why}")))?;
    debugger::serve(session, input, output, &report::show)
}
