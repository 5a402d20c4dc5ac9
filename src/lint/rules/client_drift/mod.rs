mod restriction;
mod shape;

use foldhash::HashMap;

use crate::analysis::{ConfigFile, Project};
use crate::lint::{Rule, Sink};
use crate::model::Server;
use shape::{Difference, Shape};

pub const RULE: Rule = rule!("client-drift").on_project(check);

#[derive(Clone, Copy)]
struct Instance<'p> {
    file: &'p ConfigFile,
    server: &'p Server,
}

impl Instance<'_> {
    fn reader(&self) -> &'static str {
        self.file.kind.spec.generator.unwrap_or(self.file.client().name)
    }
}

fn check(project: &Project, out: &mut Sink) {
    let is_compared = |file: &&ConfigFile| {
        !file.servers.is_empty() && !file.document.is_broken() && project.policies.lints(file.client())
    };
    let files: Vec<_> = project.files().iter().filter(is_compared).collect();
    if project.is_users() || files.iter().all(|file| file.client().id == files[0].client().id) {
        return;
    }
    // What a plugin ships may rightly differ from what its authors run.
    let mut by_name = HashMap::<_, Vec<Instance>>::default();
    for file in files {
        for server in file.servers.iter().filter(|server| server.transport.is_some() && !server.is_marked_off()) {
            let name = server.name.raw().to_lowercase().replace('_', "-");
            let copies = by_name.entry((name, file.kind.spec.plugin.is_some())).or_default();
            if copies.iter().all(|copy| copy.file.client().id != file.client().id) {
                copies.push(Instance { file, server });
            }
        }
    }
    for copies in by_name.values().filter(|copies| copies.len() > 1) {
        compare(project, copies, out);
    }
}

fn compare(project: &Project, copies: &[Instance], out: &mut Sink) {
    let shapes: Vec<_> = copies.iter().map(|copy| Shape::of(copy.file, copy.server)).collect();
    let agreeing = |shape: &Shape| shapes.iter().filter(|other| shape.difference(other).is_none()).count();
    // A generator's source is the standard. Otherwise the odd one out is reported, and on a tie the later one.
    let standing = |&index: &usize| (copies[index].file.kind.spec.generator.is_some(), agreeing(&shapes[index]));
    let usual = (0..copies.len()).rev().max_by_key(standing).unwrap_or(0);
    let restrictions: Vec<_> = copies.iter().map(|copy| restriction::all_in(copy.server)).collect();
    let certain = |index: usize| restrictions[index].iter().filter(|it| it.is_certain).count();
    // Someone's own file may differ from the team's.
    let are_shared = |a: &Instance, b: &Instance| project.shares(a.file) && project.shares(b.file);
    for (index, copy) in copies.iter().enumerate() {
        let is_lacking = |theirs: &&restriction::Restriction| {
            theirs.is_certain && restrictions[index].iter().all(|own| own.kind != theirs.kind)
        };
        let mut others =
            copies.iter().zip(&restrictions).filter(|(other, _)| other.file.client().id != copy.file.client().id);
        let lacking = others.find_map(|(other, theirs)| Some((other, theirs.iter().find(is_lacking)?)));
        if let Some((other, lacking)) = lacking.filter(|(other, _)| are_shared(copy, other)) {
            let (name, here, there) = (&copy.server.name, copy.reader(), other.reader());
            let finding = out.warning(name, format!("`{name}` is {} for {there}, but not for {here}", lacking.kind));
            finding.label("has no such limit").see(&lacking.at, format!("the limit for {there}"));
            finding.help("Give this entry the same limit.").about("restriction").server = Some(name.to_string());
        } else if let Some(difference) = shapes[index].difference(&shapes[usual])
            && certain(index) == certain(usual)
            && are_shared(copy, &copies[usual])
        {
            report(out, *copy, copies[usual], &difference);
        }
    }
}

fn report(out: &mut Sink, copy: Instance, usual: Instance, difference: &Difference) {
    let (name, here, there) = (&copy.server.name, copy.reader(), usual.reader());
    let message = format!(
        "`{name}` has {}: `{}` for {here}, `{}` for {there}",
        difference.what, difference.here, difference.there
    );
    let finding = out.note(&difference.here, message).label(format!("for {here}"));
    finding.see(&difference.there, format!("for {there}"));
    finding.help("If one of them was left behind, bring it up to date.").server = Some(name.to_string());
}
