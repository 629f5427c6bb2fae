//! Writes a value as JSON.

use crate::case::Case;
use crate::condition::Condition;
use crate::data::{Kind, Layout, Piece, Text, Value};

impl Layout {
    fn line_break(self, depth: usize) -> String {
        match self {
            Self::Indented => format!("\n{}", "  ".repeat(depth)),
            Self::OneLine => " ".into(),
            Self::Compact => String::new(),
        }
    }
}

impl Value {
    pub fn to_json(&self, layout: Layout) -> Text {
        self.to_text(|kind| match kind {
            Kind::Array(_) | Kind::Object(_) => {
                Text::of_pieces([Case::always(Piece::Json(kind.clone().into(), layout))])
            }
            _ => spell_kind(kind, layout, 0),
        })
    }

    pub(crate) fn spell(&self, layout: Layout) -> Text {
        self.spell_at(layout, 0)
    }

    fn spell_at(&self, layout: Layout, depth: usize) -> Text {
        self.to_text(|kind| spell_kind(kind, layout, depth))
    }
}

fn spell_kind(kind: &Kind, layout: Layout, depth: usize) -> Text {
    match kind {
        Kind::Null => "null".into(),
        Kind::Boolean(condition) => Text::boolean(*condition),
        Kind::Number(number) => number.to_string().as_str().into(),
        Kind::Text(text) => quoted(text),
        Kind::Unknown(unknown) => unknown
            .derive(&format!("toJSON({})", unknown.name()))
            .into(),
        Kind::Array(items) => {
            let entries = items
                .iter()
                .map(|item| Case::new(item.when, item.value.spell_at(layout, depth + 1)));
            enclosed(["[", "]"], entries, layout, depth)
        }
        Kind::Object(fields) => {
            let entries = fields.iter().map(|field| {
                let mut entry = quoted(&Text::from(&*field.value.name));
                entry.push_str(if layout == Layout::Compact { ":" } else { ": " });
                entry.push(&field.value.value.spell_at(layout, depth + 1));
                Case::new(field.when, entry)
            });
            enclosed(["{", "}"], entries, layout, depth)
        }
    }
}

fn quoted(text: &Text) -> Text {
    let mut quoted = Text::from("\"");
    quoted.push(&text.spelled_out().map_known_characters(|known| {
        let json = serde_json::Value::from(known).to_string();
        json[1..json.len() - 1].to_owned()
    }));
    quoted.push_str("\"");
    quoted
}

fn enclosed(
    [open, close]: [&str; 2],
    entries: impl Iterator<Item = Case<Text>>,
    layout: Layout,
    depth: usize,
) -> Text {
    let mut text = Text::from(open);
    let mut has_entry = Condition::FALSE;
    for entry in entries {
        text.push_str_when(entry.when & has_entry, ",");
        text.push_str_when(entry.when, &layout.line_break(depth + 1));
        text.push_when(entry.when, &entry.value);
        has_entry |= entry.when;
    }
    text.push_str_when(has_entry, &layout.line_break(depth));
    text.push_str(close);
    text
}
