use crate::lint::{Depth, Rule, ServerContext, Sink};
use crate::model::{Ecosystem, Package};
use crate::values::path;

pub const RULE: Rule = rule!("unpinned-package").on_server(check).depth(Depth::Advice);

fn check(cx: &ServerContext, out: &mut Sink) {
    for package in cx.server.launches().flat_map(|launch| launch.wrapper_packages.iter().chain(&launch.packages)) {
        let spec = &package.spec;
        let is_open = !package.is_pinned() && !spec.raw().contains('$') && !path::looks_like_path(spec.raw());
        if !is_open || is_project_dependency(cx, package) {
            continue;
        }
        let name = &package.written_name;
        out.note(spec, format!("`{spec}` is not pinned, so what runs can change without review")).help(
            match package.ecosystem {
                _ if package.is_foreign => "Name a commit or a release.".to_owned(),
                Ecosystem::Npm => format!("Name a version, as in `{name}@1.2.3`."),
                Ecosystem::Pypi => format!("Name a version, as in `{name}==1.2.3`."),
                Ecosystem::Oci => format!("Name a version or a digest, as in `{name}:1.2.3`."),
            },
        );
    }
}

/// `npx` runs the project's own copy, which its lock file pins.
fn is_project_dependency(cx: &ServerContext, package: &Package) -> bool {
    package.ecosystem == Ecosystem::Npm && package.version.is_none() && cx.project.depends_on(&package.name)
}
