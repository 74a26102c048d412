//! Text that people write for others to see.

use unicode_width::UnicodeWidthChar;

/// `text`, or the empty string if nothing of it would show.
pub fn unless_blank(text: String) -> String {
    if text.chars().all(is_blank) { String::new() } else { text }
}

/// A control character is not blank, so that the check that follows can report it.
fn is_blank(c: char) -> bool {
    // These have a width and draw nothing: a Hangul filler, the empty Braille pattern, the marks of
    // annotations and objects, the controls of hieroglyphs, and the null notehead.
    let filler = matches!(
        c,
        '\u{115F}' | '\u{2800}' | '\u{FFF9}'..='\u{FFFC}' | '\u{13430}'..='\u{13442}' | '\u{1D159}'
    );
    !c.is_control() && (filler || c.is_whitespace() || c.width() == Some(0))
}
