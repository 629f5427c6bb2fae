//! The tokens that source code in every language but Python is reduced to.

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Kind<'a> {
    /// A name, a number or a punctuation mark.
    Word(&'a str),
    /// The decoded value of a string, or `None` if the string interpolates.
    Text(Option<String>),
    /// The pattern of a JavaScript regex literal, with its flags written inline.
    Regex(String),
}

#[derive(Debug, Clone)]
pub struct Token<'a> {
    pub kind: Kind<'a>,
    pub line: usize,
}

impl<'a> Token<'a> {
    /// Returns the word, or an empty string if the token is a literal.
    pub fn word(&self) -> &'a str {
        match self.kind {
            Kind::Word(word) => word,
            Kind::Text(_) | Kind::Regex(_) => "",
        }
    }
}

/// Returns the word at `index`, or an empty string if there is none.
pub fn word_at<'a>(tokens: &[Token<'a>], index: usize) -> &'a str {
    tokens.get(index).map_or("", Token::word)
}

/// Returns the word `distance` tokens before `index`, or an empty string if there is none.
pub fn word_before<'a>(tokens: &[Token<'a>], index: usize, distance: usize) -> &'a str {
    match index.checked_sub(distance) {
        Some(earlier) => word_at(tokens, earlier),
        None => "",
    }
}

pub fn has_word(tokens: &[Token<'_>], word: &str) -> bool {
    tokens.iter().any(|token| token.word() == word)
}

/// Returns what follows the first of `words`. Only `limit` tokens are searched, so that a search
/// from every definition of a file cannot take quadratic time.
pub fn after_word<'t, 'a>(
    tokens: &'t [Token<'a>],
    words: &[&str],
    limit: usize,
) -> Option<&'t [Token<'a>]> {
    let at = tokens
        .iter()
        .take(limit)
        .position(|token| words.contains(&token.word()))?;
    Some(&tokens[at + 1..])
}
