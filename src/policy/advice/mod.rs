//! Advice on entries: which one to write, which one is nearest, and which are too broad or can match nothing.

pub mod nearest;
pub mod suggest;
pub mod too_broad;
pub mod unmatchable;
