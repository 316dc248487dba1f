//! Planning and learning against closed forms and against each other.

mod control;
mod planning;
mod prediction;
