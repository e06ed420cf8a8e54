//! Characters that are stored as one thing and seen as another.

use crate::block::CELL;

pub const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
pub const LOWERED: [char; 10] = ['₀', '₁', '₂', '₃', '₄', '₅', '₆', '₇', '₈', '₉'];
pub const SOFT_HYPHEN: char = '\u{ad}';
/// Stands for something that a reader sees and Kriterion cannot name. A sentence that holds it is never quoted.
pub const UNREADABLE: char = char::REPLACEMENT_CHARACTER;

/// Spells out ligatures. Takes out control characters, marks that cannot be seen, and letters struck through by a
/// combining stroke.
pub fn as_seen(text: &str) -> String {
    let mut seen = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\u{fb00}'..='\u{fb06}' => seen += ["ff", "fi", "fl", "ffi", "ffl", "st", "st"][c as usize - 0xfb00],
            '\u{200b}' | '\u{2060}' | '\u{feff}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {}
            '\u{e0000}'..='\u{e007f}' => {}
            '\u{335}' | '\u{336}' => drop(seen.pop()),
            '\n' | CELL => seen.push(c),
            _ if c.is_whitespace() || c.is_control() => seen.push(' '),
            // Only its font knows what a private character means. At the start of a line it is a bullet.
            '\u{e000}'..='\u{f8ff}' => seen.push(if seen.trim().is_empty() { '•' } else { UNREADABLE }),
            _ => seen.push(c),
        }
    }
    seen
}

/// Keeps a footnote's mark, a power or a numerator from joining the figure before it.
pub fn raised(text: &str) -> String {
    let raise = |c: char| match c {
        '0'..='9' => RAISED[c as usize - '0' as usize],
        '-' | '−' => '⁻',
        _ => c,
    };
    text.chars().map(raise).collect()
}

/// Adds text that is set below the line. Its digits stay plain, as in `CO2`, unless they would join a figure.
pub fn push_lowered(line: &mut String, text: &str) {
    for c in text.chars() {
        let joins = line.ends_with(|last: char| last.is_numeric() || matches!(last, '/' | '⁄'));
        line.push(if joins && c.is_ascii_digit() { LOWERED[c as usize - '0' as usize] } else { c });
    }
}

/// Adds `1/2`, or `(a+b)/c`, apart from any whole number before it.
pub fn push_fraction(line: &mut String, above: &str, below: &str) {
    let grouped = |part: &str| match part.trim() {
        part if part.chars().all(|c| c.is_alphanumeric() || matches!(c, '.' | ',')) => part.to_owned(),
        part => format!("({part})"),
    };
    if line.ends_with(char::is_alphanumeric) {
        line.push(' ');
    }
    *line += &format!("{}/{}", grouped(above), grouped(below));
}

/// What a symbol font draws for a character, which may be stored as a letter or in the private range from U+F000.
/// `None` when the font is an ordinary one.
pub fn in_symbol_font(font: &str, stored: char) -> Option<char> {
    let font = font.to_lowercase();
    let code = u8::try_from(u32::from(stored).checked_sub(0xf000).unwrap_or(stored.into())).ok()?;
    let is_private = u32::from(stored) > 0xff;
    let drawn = match font.as_str() {
        "symbol" => pdf_encoding::SYMBOL.get(code),
        _ if is_private && font.contains("symbol") => pdf_encoding::SYMBOL.get(code),
        _ if font.contains("dingbats") => pdf_encoding::ZDINGBAT.get(code),
        _ if ["wingdings 2", "wingdings 3", "wingdings2", "wingdings3", "webdings"]
            .iter()
            .any(|n| font.contains(n)) =>
        {
            None
        }
        _ if font.contains("wingdings") => wingding(code),
        _ => return None,
    };
    Some(if code == b' ' { ' ' } else { drawn.unwrap_or(UNREADABLE) })
}

/// The ticks, crosses, arrows and bullets that reports use.
fn wingding(code: u8) -> Option<char> {
    Some(match code {
        0xfc => '✓',
        0xfb => '✗',
        0xfe => '☑',
        0x78 | 0xfd => '☒',
        0x6f | 0xa8 => '☐',
        0xdf | 0xe7 => '←',
        0xe0 | 0xe8 => '→',
        0xe1 | 0xe9 => '↑',
        0xe2 | 0xea => '↓',
        0x6c | 0x6e | 0x76 | 0x9f | 0xa7 | 0xd8 => '•',
        _ => return None,
    })
}
