//! JSON as Python writes it: ASCII only, with a space after each separator.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{Formatter, Serializer};

struct Spaced;

impl Formatter for Spaced {
    fn begin_array_value<W: ?Sized + Write>(
        &mut self,
        writer: &mut W,
        first: bool,
    ) -> io::Result<()> {
        writer.write_all(if first { b"" } else { b", " })
    }

    fn begin_object_key<W: ?Sized + Write>(
        &mut self,
        writer: &mut W,
        first: bool,
    ) -> io::Result<()> {
        self.begin_array_value(writer, first)
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, writer: &mut W) -> io::Result<()> {
        writer.write_all(b": ")
    }
}

/// With its line break.
pub fn line(value: &Value) -> String {
    let mut bytes = Vec::with_capacity(2048);
    // A `Value` has only string keys, and a vector takes every write.
    let _ = value.serialize(&mut Serializer::with_formatter(&mut bytes, Spaced));
    ascii(&String::from_utf8_lossy(&bytes))
}

pub fn indented(value: &Value) -> String {
    ascii(&format!("{value:#}"))
}

pub fn print(value: &Value) -> anyhow::Result<()> {
    gw_cli::output::bytes(line(value).as_bytes())
}

fn ascii(json: &str) -> String {
    let escape = |c: char| {
        if c.is_ascii() {
            c.into()
        } else {
            c.encode_utf16(&mut [0; 2])
                .iter()
                .map(|unit| format!("\\u{unit:04x}"))
                .collect::<String>()
        }
    };
    gw_cli::output::without_commands(if json.is_ascii() {
        json.into()
    } else {
        json.chars().map(escape).collect()
    }) + "\n"
}
