//! Keeps the letters that a reader of the page sees, and reads those printed over one another as they look.

use super::drawing::{Drawing, Letter, Mark};
use crate::characters::{UNREADABLE, push_fraction};
use crate::read::blends_in;
use std::collections::HashMap;

const SMALLEST_POINTS: f64 = 2.0;
const FAINTEST: f32 = 0.05;

#[derive(Default)]
pub struct Seen {
    pub letters: Vec<Letter>,
    pub has_left_out: bool,
    /// OCR leaves text that cannot be seen on or under the picture of it. That text is kept.
    pub has_scanned_text: bool,
}

enum Sight {
    Shown,
    Scanned,
    Unseen,
}

pub fn letters(drawing: &Drawing) -> Seen {
    let mut seen = Seen::default();
    // Each letter that is kept, and each that left a hole in a line, with its turn to be read.
    let mut kept: Vec<(usize, Letter)> = Vec::new();
    let mut holes: Vec<(usize, &Letter)> = Vec::new();
    for (index, letter) in drawing.letters.iter().enumerate() {
        let is_level = |other: &Letter| (other.baseline - letter.baseline).abs() < 0.3 * letter.size;
        let before =
            kept.last().filter(|(_, last)| is_level(last) && (letter.left - last.right).abs() < 0.6 * last.size);
        match sight(letter, drawing) {
            Sight::Unseen => {
                seen.has_left_out |= letter.text.contains(char::is_alphanumeric);
                // A blank keeps its room, so that the hole is not taken for the edge of a cell.
                if let Some((_, last)) = before {
                    let text = letter.text.matches(' ').collect();
                    kept.push((index, Letter { text, left: letter.left, right: letter.right, ..last.clone() }));
                    holes.push((index, letter));
                }
            }
            sight => {
                seen.has_scanned_text |= matches!(sight, Sight::Scanned) && !letter.text.trim().is_empty();
                // A correction is drawn later, over a patch, and is read where it stands.
                let is_beneath = |hole: &Letter| {
                    is_level(hole) && (hole.left..hole.right).contains(&letter.left.midpoint(letter.right))
                };
                let hole = holes.iter().find(|(_, hole)| is_beneath(hole)).map(|(turn, _)| *turn);
                let is_moved =
                    |turn: &usize| turn + 1 < index && holes.binary_search_by_key(turn, |hole| hole.0).is_ok();
                kept.push((hole.or(before.map(|last| last.0).filter(is_moved)).unwrap_or(index), letter.clone()));
            }
        }
    }
    kept.sort_by_key(|(turn, _)| *turn);
    let letters = kept.into_iter().map(|(_, letter)| letter).collect();
    Seen { letters: with_fractions(without_overprints(letters), &drawing.marks), ..seen }
}

fn sight(letter: &Letter, drawing: &Drawing) -> Sight {
    let centre = letter.centre();
    let is_tiny = letter.is_size_known && letter.size < SMALLEST_POINTS;
    if !letter.clip.contains(centre) || is_tiny || drawing.struck.iter().any(|area| area.contains(centre)) {
        return Sight::Unseen;
    }
    let (mut ground, mut is_struck, mut is_on_scan, mut is_covered) = (Some([1.0; 3]), false, false, false);
    let near =
        |mark: &Mark| mark.bounds.inflate(letter.size, letter.size).contains(centre) && mark.ink.opacity > FAINTEST;
    for (index, mark) in drawing.marks.iter().enumerate().filter(|(_, mark)| near(mark)) {
        let (area, ink) = (letter.measure(mark.bounds), mark.ink);
        let is_opaque = ink.is_solid && ink.opacity > 1.0 - FAINTEST;
        if area.height() < 0.25 * letter.size && !mark.is_picture {
            let rise = (area.center().y - letter.baseline) / letter.size;
            let crosses =
                (area.x0..area.x1).contains(&letter.left.midpoint(letter.right)) && area.width() > area.height();
            let shows = ink.colour.zip(ground).is_none_or(|(rule, ground)| !blends_in(rule, ground));
            is_struck |= crosses && shows && (0.15..0.5).contains(&rise);
        } else if area.width() > 0.25 * letter.size && mark.covers(centre) {
            // A scan may be cut into strips, but each is about as wide as the page.
            let is_scan = mark.is_picture && area.width() > 0.6 * letter.measure(drawing.page).width();
            is_on_scan = is_scan || is_on_scan && !is_opaque;
            if index >= letter.marks_beneath {
                is_covered |= is_opaque;
            } else {
                is_struck &= !is_opaque;
                ground = match (ink.colour, ground) {
                    (colour, _) if is_opaque => colour,
                    (Some(over), Some(under)) if ink.is_solid => {
                        Some([0, 1, 2].map(|part| over[part] * ink.opacity + under[part] * (1.0 - ink.opacity)))
                    }
                    _ => None,
                };
            }
        }
    }
    let is_camouflaged =
        letter.ink.is_solid && letter.ink.colour.zip(ground).is_some_and(|(ink, ground)| blends_in(ink, ground));
    match is_covered || letter.ink.opacity <= FAINTEST {
        _ if is_struck => Sight::Unseen,
        true if is_on_scan => Sight::Scanned,
        false if !is_camouflaged => Sight::Shown,
        _ => Sight::Unseen,
    }
}

/// Letters are printed twice for bold type or a shadow, and over one another for an accent or a sign such as `≠`.
fn without_overprints(letters: Vec<Letter>) -> Vec<Letter> {
    const SQUARE_POINTS: f64 = 6.0;
    let mut kept: Vec<Letter> = Vec::new();
    let mut squares: HashMap<(i32, i32), Vec<usize>> = HashMap::new();
    for letter in letters {
        let middle = |letter: &Letter| letter.left.midpoint(letter.right);
        let (x, y) = ((middle(&letter) / SQUARE_POINTS) as i32, (letter.baseline / SQUARE_POINTS) as i32);
        let is_printed = !letter.text.trim().is_empty();
        let around = (-1..=1).flat_map(|dx| (-1..=1).map(move |dy| (x.saturating_add(dx), y.saturating_add(dy))));
        let beneath = around.filter_map(|square| squares.get(&square)).flatten().copied().find(|index| {
            let other = &kept[*index];
            let width = (other.right - other.left).min(letter.right - letter.left);
            is_printed
                && (middle(other) - middle(&letter)).abs() < (0.6 * width).min(0.25 * letter.size)
                && (other.baseline - letter.baseline).abs() < 0.3 * letter.size
                && (0.8..1.25).contains(&(other.size / letter.size))
                && other.direction.dot(letter.direction) > 0.99
        });
        match beneath.and_then(|index| Some((index, overprinted(&kept[index].text, &letter.text)?))) {
            Some((index, text)) => {
                let under = &mut kept[index];
                (under.text, under.left, under.right) =
                    (text, under.left.min(letter.left), under.right.max(letter.right));
            }
            None => {
                if is_printed {
                    squares.entry((x, y)).or_default().push(kept.len());
                }
                kept.push(letter);
            }
        }
    }
    kept
}

/// What two letters in one place look like. `None` when they stay two, as where a form is filled in on its dots.
fn overprinted(under: &str, over: &str) -> Option<String> {
    let pair = |one: &str, other: &str| {
        let accent = "`´ˆ˜¨¸ˇ".chars().zip("\u{300}\u{301}\u{302}\u{303}\u{308}\u{327}\u{30c}".chars());
        Some(match (one, other) {
            ("=", "/") => "≠".into(),
            ("+", "_") => "±".into(),
            ("<", "_") => "≤".into(),
            (">", "_") => "≥".into(),
            (_, "_") => one.into(),
            _ => format!("{one}{}", accent.into_iter().find(|(spacing, _)| other.starts_with(*spacing))?.1),
        })
    };
    let is_slight = |text: &str| text.starts_with(|c| matches!(c, '.' | '…' | '⁄' | '\u{300}'..='\u{36f}'));
    match pair(under, over).or_else(|| pair(over, under)) {
        _ if under == over => Some(under.into()),
        None if is_slight(under) || is_slight(over) => None,
        None => Some(UNREADABLE.into()),
        joined => joined,
    }
}

/// Makes one letter of a fraction: some letters just above a short rule, then some just below it, in a line of text.
fn with_fractions(letters: Vec<Letter>, marks: &[Mark]) -> Vec<Letter> {
    let (mut rest, mut joined): (&[Letter], Vec<Letter>) = (&letters, Vec::new());
    while let Some(first) = rest.first() {
        let above =
            rest.iter().take(20).take_while(|each| (each.baseline - first.baseline).abs() < 0.1 * first.size).count();
        let drops =
            rest.get(above).is_some_and(|next| (0.5..2.5).contains(&((first.baseline - next.baseline) / first.size)));
        let fraction = |mark: &Mark| {
            let (bar, lower) = (first.measure(mark.bounds), &rest[above]);
            let is_within =
                |each: &&Letter| bar.x0 - 0.1 * each.size < each.left && each.right < bar.x1 + 0.1 * each.size;
            let is_bar = bar.height() < 0.2 * first.size
                && (lower.baseline + 0.5 * lower.size..first.baseline).contains(&bar.center().y)
                && rest[..above].iter().all(|each| is_within(&each));
            let below = rest[above..]
                .iter()
                .take(20)
                .take_while(|each| is_bar && each.baseline == lower.baseline && is_within(each))
                .count();
            let is_beside = |each: &&Letter| {
                (0.0..0.6).contains(&((bar.y0 - each.baseline) / each.size))
                    && (bar.x0 - each.right).abs().min((each.left - bar.x1).abs()) < 0.7 * each.size
            };
            let beside =
                joined.last().filter(is_beside).or(rest.get(above + below).filter(is_beside)).filter(|_| below > 0)?;
            let text = |letters: &[Letter]| letters.iter().map(|letter| letter.text.as_str()).collect::<String>();
            let mut written = String::from(" ");
            push_fraction(&mut written, &text(&rest[..above]), &text(&rest[above..above + below]));
            Some((Letter { text: written, left: bar.x0, right: bar.x1, ..beside.clone() }, above + below))
        };
        let found = drops.then(|| marks.iter().find_map(fraction)).flatten();
        let (letter, count) = found.unwrap_or_else(|| (first.clone(), 1));
        joined.push(letter);
        rest = &rest[count..];
    }
    joined
}
