use crate::base::prose;
use crate::lint::{Depth, Rule, ServerContext, Sink};
use crate::model::launch::{Family, HostPath, PathKind, Role, Step};
use crate::model::{Launch, Severity};
use crate::syntax::Text;
use crate::values::path::{self, Anchor};
use crate::values::placeholder;

pub const RULE: Rule = rule!("missing-path").on_server(check).at_risk().depth(Depth::Location);

fn check(cx: &ServerContext, out: &mut Sink) {
    let server = cx.server;
    let Some(launch) = server.launch() else { return };
    launch.steps.iter().filter(|step| step.on_host).for_each(|step| package_script(cx, out, launch, step));
    let required = launch.paths.iter().filter(|path| path.kind == PathKind::Required);
    let required = required.map(|path| (&path.text, path.base.as_ref().or(server.cwd.as_ref())));
    let mut missing = Vec::new();
    for (text, base) in required.chain(server.cwd.iter().chain(&server.env_file).map(|text| (text, None))) {
        let is_relative = matches!(path::anchor(text.raw()), Anchor::Relative(_));
        let written = match base.filter(|_| is_relative) {
            // What lies in a folder that is itself wrong needs no finding of its own.
            Some(base) if is_missing(cx, base.raw()) => continue,
            Some(base) => format!("{}/{}", base.raw(), text.raw()),
            None => text.raw().to_owned(),
        };
        if is_missing(cx, &written) && placeholder::find(&written).is_none() {
            missing.push(text);
        }
    }
    missing.extend(missing_in_alias(cx, launch));
    let message =
        |count| format!("{} {} not exist", prose::quoted(&missing, 3), if count == 1 { "does" } else { "do" });
    if let Some(finding) = out.each(Severity::Warning, missing.iter().map(|text| (*text, "")), message) {
        finding.help(match cx.project.is_users() {
            true => "Correct the path, or install the server there.",
            false => "Correct the path, or commit the file. If it is built or personal, add it to .gitignore, and this check passes.",
        });
    }
}

fn missing_in_alias<'l>(cx: &ServerContext, launch: &'l Launch) -> Vec<&'l Text> {
    let site = &cx.project.site;
    if launch.paths_from_root.is_empty()
        || !site.tree.is_repository
        || cx.server.cwd.is_some()
        || cx.file.kind.spec.plugin.is_some()
    {
        return Vec::new();
    }
    let to_root = "../".repeat(site.tree.relative(&site.root).map_or(0, |folder| folder.iter().count()));
    let is_gone = |path: &&HostPath| {
        let base = path.base.as_ref().map_or(".", Text::raw);
        matches!(path::anchor(base), Anchor::Relative(_))
            && is_missing(cx, &format!("{to_root}{base}/{}", path.text.raw()))
    };
    let required = launch.paths_from_root.iter().filter(|path| path.kind == PathKind::Required);
    required.filter(is_gone).map(|path| &path.text).collect()
}

fn package_script(cx: &ServerContext, out: &mut Sink, launch: &Launch, step: &Step) {
    let script = match step.family {
        Family::NpmScript | Family::PnpmScript if step.launcher.ends_with("run") => step.target.as_ref(),
        Family::Node => step.flags_named(&["--run"]).next().and_then(|flag| flag.value.as_ref()),
        _ => None,
    };
    let Some(script) = script.filter(|script| !script.raw().contains(['$', '%', '/'])) else { return };
    // These choose another package, or forgive a missing script.
    let excuses = ["-w", "--workspace", "--workspace-root", "-F", "--filter", "--if-present"];
    let is_script_line =
        launch.shells_at(script.span()).next().is_some() && launch.steps.iter().any(|it| it.launcher == "cd");
    if step.flags_named(&excuses).next().is_some() || step.has(Role::Unknown) || is_script_line {
        return;
    }
    let folder = match (step.directory(), &cx.server.cwd) {
        (Some(_), Some(_)) => return,
        (folder, cwd) => folder.or(cwd.as_ref()).map_or(".", Text::raw),
    };
    let Some(scripts) = scripts_in(cx, folder).filter(|scripts| !scripts.iter().any(|it| *script == **it)) else {
        return;
    };
    let nearest = prose::nearest(script.raw(), scripts.iter().map(String::as_str));
    out.warning(script, format!("package.json has no script `{script}`")).help(match nearest {
        Some(nearest) => format!("Did you mean `{nearest}`?"),
        None => "Add it to `scripts`, or name one that is there.".to_owned(),
    });
}

/// `None` unless the folder has a package.json that can be read.
fn scripts_in(cx: &ServerContext, folder: &str) -> Option<Vec<String>> {
    let folder = cx.file.kind.own_path(folder)?;
    let manifest = cx.project.json_at(&cx.project.locate(&format!("{folder}/package.json"))?)?;
    Some(manifest["scripts"].as_object().into_iter().flat_map(|scripts| scripts.keys().cloned()).collect())
}

pub(super) fn is_missing(cx: &ServerContext, written: &str) -> bool {
    let Some(written) = cx.file.kind.own_path(written) else { return false };
    // Windows finds `tool.cmd` for `tool`, and Node finds `server.js` for `server`.
    let mut paths =
        ["", ".js", ".ts", ".cmd", ".exe"].iter().map(|suffix| cx.project.locate(&format!("{written}{suffix}")));
    paths.all(|path| path.is_some_and(|path| !cx.project.may_have(&path)))
}
