//! Maps built from written-out recordings, and what they select.

mod selection;
mod shop;
