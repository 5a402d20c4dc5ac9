//! The paths that lead to clients' files, matched one name at a time. Names match in any case, since macOS and Windows
//! open `.Cursor` for `.cursor`.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::LazyLock;

use crate::clients::FileKind;

/// What is left of the path to a kind of file.
#[derive(Clone, Copy)]
pub(super) struct Route {
    pub name: &'static str,
    /// Empty if `name` is the file's.
    below: &'static str,
    pub kind: FileKind,
}

impl Route {
    pub fn new(path: &'static str, kind: FileKind) -> Self {
        let (name, below) = path.split_once('/').unwrap_or((path, ""));
        Self { name, below, kind }
    }

    pub fn accepts(&self, name: &OsStr) -> bool {
        let name = name.as_encoded_bytes();
        match self.name.strip_prefix('*') {
            Some(end) => name[name.len().saturating_sub(end.len())..].eq_ignore_ascii_case(end.as_bytes()),
            None => name.eq_ignore_ascii_case(self.name.as_bytes()),
        }
    }

    /// The route from the folder that this one names.
    pub fn onward(&self) -> Option<Self> {
        (!self.below.is_empty()).then(|| Self::new(self.below, self.kind))
    }

    /// Whether `path` leads along this route, to its end or to a folder on the way.
    pub fn covers(self, path: &Path) -> bool {
        let step = |route: Option<Self>, name| route.filter(|route| route.accepts(name)).map(|route| route.onward());
        path.iter().try_fold(Some(self), step).is_some()
    }

    /// The number of names on the way, the file's included.
    pub fn length(&self) -> usize {
        std::iter::successors(Some(*self), Self::onward).count()
    }
}

/// The routes from a project's folder. Their first names are its markers.
pub(super) struct Markers {
    pub routes: Vec<Route>,
    /// For each first byte and each last byte, a bit for each length that such a marker has.
    by_first: [u64; 256],
    by_last: [u64; 256],
    wildcards: Vec<Route>,
}

pub(super) static MARKERS: LazyLock<Markers> = LazyLock::new(|| {
    let routes: Vec<_> =
        FileKind::all().flat_map(|kind| kind.project_paths().map(move |path| Route::new(path, kind))).collect();
    let mut markers = Markers { routes: Vec::new(), by_first: [0; 256], by_last: [0; 256], wildcards: Vec::new() };
    for route in &routes {
        match route.name.as_bytes() {
            [b'*', ..] => markers.wildcards.push(*route),
            name @ [first, .., last] => {
                markers.by_first[slot(*first)] |= length_bit(name);
                markers.by_last[slot(*last)] |= length_bit(name);
            }
            _ => unreachable!("no marker is one letter long"),
        }
    }
    Markers { routes, ..markers }
});

fn slot(byte: u8) -> usize {
    byte.to_ascii_lowercase().into()
}

fn length_bit(name: &[u8]) -> u64 {
    1 << name.len().min(u64::BITS as usize - 1)
}

impl Markers {
    /// Asked of every name in a tree, so two tables turn nearly all of them away.
    pub fn has(&self, name: &OsStr) -> bool {
        let bytes = name.as_encoded_bytes();
        let [first, .., last] = *bytes else { return false };
        let may_be_exact = self.by_first[slot(first)] & self.by_last[slot(last)] & length_bit(bytes) != 0;
        let candidates = if may_be_exact { &self.routes } else { &self.wildcards };
        candidates.iter().any(|route| route.accepts(name))
    }
}
