//! Where a configuration has to work: Cursor's surfaces, and operating systems.

use bitflags::bitflags;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Surfaces: u8 {
        const EDITOR = 1;
        const CLI = 2;
        const CLOUD = 4;
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Systems: u8 {
        const LINUX = 1;
        const MACOS = 2;
        const WINDOWS = 4;
    }
}

impl Surfaces {
    pub const NAMES: [&str; 3] = ["editor", "cli", "cloud"];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|known| *known == name).map(|bit| Self::from_bits_retain(1 << bit))
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        self.iter().map(|surface| Self::NAMES[surface.bits().ilog2() as usize])
    }
}

impl Systems {
    pub const NAMES: [&str; 3] = ["linux", "macos", "windows"];
    pub const UNIX: Self = Self::LINUX.union(Self::MACOS);

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|known| *known == name).map(|bit| Self::from_bits_retain(1 << bit))
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        self.iter().map(|system| Self::NAMES[system.bits().ilog2() as usize])
    }
}

/// What a team declared, where an empty set declares nothing; or what a finding breaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Targets {
    pub surfaces: Surfaces,
    pub systems: Systems,
}

impl Targets {
    pub const ALL: Self = Self { surfaces: Surfaces::all(), systems: Systems::all() };

    pub fn union(self, other: Self) -> Self {
        Self { surfaces: self.surfaces | other.surfaces, systems: self.systems | other.systems }
    }

    /// These lists, and `fallback`'s for each that is empty.
    pub fn or(self, fallback: Self) -> Self {
        Self {
            surfaces: if self.surfaces.is_empty() { fallback.surfaces } else { self.surfaces },
            systems: if self.systems.is_empty() { fallback.systems } else { self.systems },
        }
    }

    /// What has to work: all surfaces or systems, wherever none is declared.
    pub fn effective(self) -> Self {
        self.or(Self::ALL)
    }

    /// Whether a fault that breaks `broken` matters to a team with these targets.
    pub fn touched_by(self, broken: Self) -> bool {
        let wanted = self.effective();
        wanted.surfaces.intersects(broken.surfaces) && wanted.systems.intersects(broken.systems)
    }

    /// Whether `broken` is particular to some targets, and the team declared one of those.
    pub fn declares_one_of(self, broken: Self) -> bool {
        let by_surface = !broken.surfaces.is_all() && self.surfaces.intersects(broken.surfaces);
        let by_system = !broken.systems.is_all() && self.systems.intersects(broken.systems);
        self.touched_by(broken) && (by_surface || by_system)
    }
}

impl From<Surfaces> for Targets {
    fn from(surfaces: Surfaces) -> Self {
        Self { surfaces, ..Self::ALL }
    }
}

impl From<Systems> for Targets {
    fn from(systems: Systems) -> Self {
        Self { systems, ..Self::ALL }
    }
}
