//! Maps built from written-out recordings, and what they select.

mod outside;
mod selection;
mod shop;
