//! What each runtime does on a developer's machine, beyond what its files say.

use super::consent::{Question, claude, codex, copilot, cursor, gemini};
use crate::clients::Runtime;
use crate::model::machine::Consent;

pub struct Habits {
    /// It is often started from the desktop, and so without a shell's PATH.
    pub is_desktop_app: bool,
    /// It leaves the logs and the tool cache that `cursor` reads.
    pub has_history: bool,
    pub consent: fn(&Question) -> Consent,
}

impl Habits {
    const USUAL: Self = Self { is_desktop_app: false, has_history: false, consent: |_| Consent::Unknown };

    pub fn of(runtime: &Runtime) -> Self {
        match runtime.id {
            "editor" => Self { is_desktop_app: true, has_history: true, ..Self::USUAL },
            "cli" => Self { consent: cursor::consent, ..Self::USUAL },
            "claude" => Self { consent: claude::consent, ..Self::USUAL },
            "codex" => Self { consent: codex::consent, ..Self::USUAL },
            "copilot" => Self { consent: copilot::consent, ..Self::USUAL },
            "gemini" => Self { consent: gemini::consent, ..Self::USUAL },
            "vscode" => Self { is_desktop_app: true, ..Self::USUAL },
            _ => Self::USUAL,
        }
    }
}
