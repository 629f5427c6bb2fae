//! Gherkin, read a line at a time, so that every error has its line and reading goes on after it.

mod document;
mod expand;
mod keywords;
mod parser;
mod row;

pub use document::{Block, Document, Line, Row, Step};
pub use expand::{Scenario, ScenarioStep, scenarios};
pub use keywords::{Heading, HeadingKeyword, Keywords, StepKind};
pub use parser::parse;
