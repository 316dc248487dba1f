//! Any text, made fit for a picture or a page. The drawing and the template then escape it.

/// The most characters of a title or a line, and of a name beside others.
pub(crate) const LONGEST_LINE: usize = 160;
pub(crate) const LONGEST_NAME: usize = 36;

/// The first `longest` characters of `text`, on one line, without those that a page cannot hold.
/// It is not yet escaped.
pub fn shown(text: &str, longest: usize) -> String {
    let cut = text.chars().nth(longest).map(|_| '…');
    let on_one_line = |c: char| if c.is_control() { ' ' } else { allowed(c) };
    text.chars().take(longest).map(on_one_line).chain(cut).collect()
}

/// `c`, or a stand-in if XML or HTML cannot hold it, even escaped.
pub(crate) fn allowed(c: char) -> char {
    let is_noncharacter = matches!(c, '\u{fdd0}'..='\u{fdef}') || u32::from(c) & 0xfffe == 0xfffe;
    match c {
        '\n' => c,
        _ if c.is_control() => ' ',
        _ if is_noncharacter => char::REPLACEMENT_CHARACTER,
        _ => c,
    }
}
