//! One conversation with one server, from its start to its end.

use std::time::{Duration, Instant};

use serde_json::Value;

use super::invocation::Target;
use super::session::{MODERN, Session};
use super::wire::{Address, Deadline, LegacySse, Output, Stdio, Streamable, Wire};
use super::{Answer, Call, Fault, Redactor, Tool};

/// How far a server came.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    /// It was started or contacted, and did not finish the handshake.
    #[default]
    Start,
    Handshake,
    Tools,
}

#[derive(Clone, Default)]
pub struct Visit {
    pub transport: &'static str,
    /// Until the tools were listed, or it was clear that they would not be.
    pub elapsed: Duration,
    pub version: Option<&'static str>,
    pub declares_tools: bool,
    pub tools: Option<Vec<Tool>>,
    pub prompts: Option<usize>,
    pub resources: Option<usize>,
    /// Why there is no list of tools.
    pub fault: Option<Fault>,
    pub answer: Option<Answer>,
    pub output: Output,
}

/// What to ask, and by when.
struct Errand<'e> {
    call: Option<&'e Call>,
    redactor: &'e Redactor,
    started: Instant,
    deadline: Deadline,
}

impl Visit {
    pub(super) fn to(target: &Target, redactor: &Redactor, call: Option<&Call>, timeout: Duration) -> Self {
        let errand = Errand { call, redactor, started: Instant::now(), deadline: Deadline::after(timeout) };
        match target {
            Target::Program(program) => match Stdio::start(program, errand.deadline) {
                Ok(mut stdio) => {
                    let visit = errand.over("stdio", Ok(&mut stdio));
                    Self { output: stdio.stop(), ..visit }
                }
                Err(fault) => errand.over("stdio", Err(fault)),
            },
            Target::Address(address) => errand.remote(address),
        }
    }

    pub fn stage(&self) -> Stage {
        match (&self.tools, self.version) {
            (Some(_), _) => Stage::Tools,
            (None, Some(_)) => Stage::Handshake,
            (None, None) => Stage::Start,
        }
    }

    /// The size of the tool list in bytes.
    pub fn size(&self) -> Option<usize> {
        Some(self.tools.as_ref()?.iter().map(|tool| tool.size).sum())
    }

    fn was_turned_away(&self) -> bool {
        self.stage() == Stage::Start && self.fault.as_ref().is_some_and(Fault::suggests_other_transport)
    }
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Handshake => "handshake",
            Self::Tools => "tools",
        }
    }
}

impl Errand<'_> {
    /// Tries the transport that the entry suggests, and then the other.
    fn remote(&self, address: &Address) -> Visit {
        let over = |is_sse| match is_sse {
            true => self.over_new("sse", LegacySse::open(address, self.deadline)),
            false => self.over_new("http", Streamable::new(address, self.deadline)),
        };
        let first = over(address.is_sse);
        if !first.was_turned_away() {
            return first;
        }
        let second = over(!address.is_sse);
        let says_more =
            matches!(second.fault, Some(Fault::Refused { .. } | Fault::OtherOrigin(_) | Fault::Versions(_)));
        if second.stage() != Stage::Start || says_more { second } else { first }
    }

    fn over_new(&self, transport: &'static str, wire: Result<impl Wire, Fault>) -> Visit {
        match wire {
            Ok(mut wire) => self.over(transport, Ok(&mut wire)),
            Err(fault) => self.over(transport, Err(fault)),
        }
    }

    fn over(&self, transport: &'static str, wire: Result<&mut dyn Wire, Fault>) -> Visit {
        let mut visit = Visit { transport, ..Visit::default() };
        if let Err(fault) = wire.and_then(Session::open).and_then(|session| self.ask(session, &mut visit)) {
            (visit.fault, visit.elapsed) = (Some(fault), self.started.elapsed());
        }
        visit
    }

    fn ask(&self, mut session: Session, visit: &mut Visit) -> Result<(), Fault> {
        (visit.version, visit.declares_tools) = (Some(session.version), session.offers("tools"));
        let listed = session.list("tools")?;
        visit.elapsed = self.started.elapsed();
        let tools =
            listed.into_iter().map(|definition| Tool::new(definition, session.version == MODERN, self.redactor));
        let tools = visit.tools.insert(tools.collect());
        if let Some(call) = self.call {
            let tool = tools.iter().find(|tool| tool.raw_name() == Some(&call.tool));
            let schema = tool.map_or(&Value::Null, |tool| &tool.definition["inputSchema"]);
            visit.answer = Some(Answer::new(session.call(&call.tool, &call.arguments, schema), self.redactor));
        }
        visit.prompts = session.list("prompts").ok().map(|prompts| prompts.len());
        visit.resources = session.list("resources").ok().map(|resources| resources.len());
        Ok(())
    }
}
