//! One conversation with one server, from its start to its end.

use std::time::{Duration, Instant};

use serde_json::Value;

use super::session::Session;
use super::wire::{Deadline, LegacySse, Stdio, Streamable, Wire};
use crate::model::lock;
use crate::model::observed::{
    Address, Answer, Call, Destination, Fault, Instructions, MODERN, Redactor, Stage, Tool, Visit,
};

/// What to ask, and by when.
struct Questions<'e> {
    call: Option<&'e Call>,
    redactor: &'e Redactor,
    started: Instant,
    deadline: Deadline,
}

impl Visit {
    pub(super) fn to(destination: &Destination, redactor: &Redactor, call: Option<&Call>, timeout: Duration) -> Self {
        let questions = Questions { call, redactor, started: Instant::now(), deadline: Deadline::after(timeout) };
        match destination {
            Destination::Program(program) => match Stdio::start(program, questions.deadline) {
                Ok(mut stdio) => {
                    let visit = questions.over("stdio", Ok(&mut stdio));
                    Self { output: stdio.stop(), ..visit }
                }
                Err(fault) => questions.over("stdio", Err(fault)),
            },
            Destination::Address(address) => questions.remote(address),
        }
    }

    fn was_turned_away(&self) -> bool {
        self.stage() == Stage::Start && self.fault.as_ref().is_some_and(Fault::suggests_other_transport)
    }
}

impl Questions<'_> {
    /// Tries the transport that the entry suggests, and then the other.
    fn remote(&self, address: &Address) -> Visit {
        let over = |is_sse| match is_sse {
            true => self.over_new("sse", LegacySse::open(address, self.deadline)),
            false => self.over_new("http", Streamable::new(address, self.deadline)),
        };
        let first = over(address.is_sse);
        if !first.was_turned_away() || !address.allows_sse {
            return first;
        }
        let second = over(!address.is_sse);
        let says_more = matches!(
            second.fault,
            Some(Fault::Refused { .. } | Fault::OtherOrigin(_) | Fault::Versions(_) | Fault::Rejected { .. })
        );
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
        visit.instructions = session.instructions.as_deref().map(|text| Instructions {
            text: self.redactor.for_review(text),
            hash: lock::hash(&self.redactor.without_credentials(text)),
        });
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
