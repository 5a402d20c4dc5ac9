use crate::lint::{Depth, Rule, Safety, ServerContext, Sink};
use crate::model::launch::Family;
use crate::model::{Launch, Systems};
use crate::syntax::edit::Edit;
use crate::syntax::{Span, edit};
use crate::values::path;

pub const RULE: Rule = rule!("platform-specific-command").on_server(check).at_risk().depth(Depth::Target);

fn check(cx: &ServerContext, out: &mut Sink) {
    other_systems_venv(cx, out);
    let Some(launch) = cx.server.launch().filter(|_| !cx.project.is_users()) else { return };
    let Some(step) = launch.steps.first() else { return };
    let (program, raw) = (&step.program, step.program.raw());
    let is_windows_shell =
        matches!(step.family, Family::Cmd | Family::Wsl) || path::program_name(raw).eq_ignore_ascii_case("powershell");
    let has_windows = cx.project.targets.systems.contains(Systems::WINDOWS);
    let (broken, only, help) = if step.family == Family::Cmd {
        (Systems::UNIX, "Windows", "Run the program directly: `npx` needs no `cmd /c` in Cursor, even on Windows.")
    } else if is_windows_shell
        || path::has_extension(raw, &["exe", "cmd", "bat", "ps1"])
        || path::after_drive(raw).is_some()
    {
        (Systems::UNIX, "Windows", "Name a program that every system finds on its PATH, without an extension.")
    } else if raw.starts_with("/opt/homebrew/") || raw.starts_with("/Applications/") {
        (
            Systems::LINUX | Systems::WINDOWS,
            "macOS",
            "Name the program alone, so that each system finds it on its PATH.",
        )
    } else if path::has_extension(raw, &["sh"])
        || (has_windows && (matches!(step.family, Family::Sh | Family::Env) || raw.starts_with('/')))
    {
        // Many Windows machines have a `bash`, so that is raised only for a team that asks for Windows.
        (
            Systems::WINDOWS,
            "Linux and macOS",
            "Start the server with a program that Windows has too, such as `node`, `npx` or `uv`.",
        )
    } else {
        return;
    };
    if !cx.project.shares(cx.file) {
        return;
    }
    let systems = crate::base::prose::list((!broken).names().map(|name| format!("\"{name}\"")), 3).replace(" and", ",");
    let help =
        if cx.client.finds_windows_scripts { help } else { "Name a program that every system finds on its PATH." };
    let or_declare = format!(" If nobody uses another system, set `[targets] systems = [{systems}]` in mcpolicy.toml.");
    out.warning(program, format!("`{program}` runs only on {only}, and this file is shared"))
        .breaks(broken)
        .help(format!("{help}{}", if cx.project.targets.systems.is_empty() { &or_declare } else { "" }))
        .fix(
            Safety::Unsafe,
            unwrap_cmd(launch)
                .filter(|_| step.family == Family::Cmd && cx.client.finds_windows_scripts)
                .into_iter()
                .flatten(),
        );
}

/// A virtual environment keeps its programs in `Scripts` on Windows, and in `bin` elsewhere.
fn other_systems_venv(cx: &ServerContext, out: &mut Sink) {
    for (_, value) in cx.server.values().filter(|(_, value)| value.raw().contains("venv")) {
        let (system, wrong, right) = match value.raw() {
            on_drive if path::after_drive(on_drive).is_some() => ("Windows", "bin", "Scripts"),
            at_home if at_home.starts_with("/Users/") || at_home.starts_with("/home/") => ("Unix", "Scripts", "bin"),
            _ => continue,
        };
        let parts = || value.raw().split(['/', '\\', ';']);
        let Some((_, folder)) = parts().zip(parts().skip(1)).find(|(venv, it)| venv.ends_with("venv") && *it == wrong)
        else {
            continue;
        };
        let folder = value.part(folder);
        out.warning(&folder, format!("on {system}, a virtual environment has no `{wrong}` folder"))
            .help(format!("Write `{right}`."))
            .fix(Safety::Unsafe, edit::replace(&folder, right));
    }
}

/// `cmd /c npx ...` to `npx ...`.
fn unwrap_cmd(launch: &Launch) -> Option<[Edit; 2]> {
    let [switch, program, next, ..] = &launch.args[..] else { return None };
    let removed = Span { start: switch.quoted_span()?.start, end: next.quoted_span()?.start };
    let is_plain = switch.raw().eq_ignore_ascii_case("/c")
        && program.raw().chars().all(char::is_alphanumeric)
        && launch.doubt.is_none();
    let has_comment = launch.command.source().text[removed.range()].matches('/').count() > 1;
    (is_plain && !has_comment).then_some([edit::replace(&launch.command, program.raw())?, Edit::new(removed, "")])
}
