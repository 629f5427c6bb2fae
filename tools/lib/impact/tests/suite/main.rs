//! Maps built from written-out recordings, and what they select.

mod leftovers;
mod memory;
mod outside;
mod selection;
mod shop;
