//! Decides which token prefixes stay in the KV cache.
//!
//! A slot is one sequence, and slots with a common prefix share its cells. llama.cpp's own attention costs time
//! for every cell in use, needed or not, so a branch is kept only while it is likely to come back.

use super::llama::Token;
use super::prompt::{Prompt, common_length};
use std::collections::HashSet;

/// The ledger of what the cache holds.
pub struct Slots {
    slots: Vec<Slot>,
    capacity: usize,
    cells_made: u64,
    wave: u64,
}

/// The cache itself.
pub trait Memory {
    /// Gives the empty slot `to` the first `length` cells of `from`.
    fn share(&mut self, from: usize, to: usize, length: usize);
    fn truncate(&mut self, slot: usize, length: usize);
    fn can_share(&self, slot: usize) -> bool;
}

#[derive(Clone, Default)]
struct Slot {
    tokens: Vec<Token>,
    /// Names each token's cell, so that a shared cell is counted once.
    cells: Vec<u64>,
    lasting: usize,
    wave: u64,
    /// The length that a call under way is expected to reach.
    booked: Option<usize>,
}

/// Repair waves name few seats, and the others should outlive them.
const IDLE_WAVES: u64 = 4;

impl Slots {
    pub fn new(count: usize, capacity: usize) -> Self {
        Self { slots: vec![Slot::default(); count], capacity, cells_made: 0, wave: 0 }
    }

    /// Drops what a new wave has made stale. Each of its branches replaces the old branch most like it.
    pub fn begin_wave(&mut self, prompts: &[Prompt], memory: &mut impl Memory) {
        self.wave += 1;
        for slot in 0..self.slots.len() {
            self.trim(slot, prompts, self.slots[slot].lasting, memory);
        }
        self.drop_duplicates(memory);
        let mut seen = HashSet::new();
        let branches = prompts.iter().map(|prompt| &prompt.tokens[..prompt.lasting]).filter(|b| seen.insert(*b));
        let mut replaced = HashSet::new();
        for branch in branches {
            let old = self.idle().filter(|slot| !replaced.contains(slot));
            let closest = old.max_by_key(|&slot| common_length(&self.slots[slot].tokens, branch));
            replaced.extend(closest);
        }
        for slot in 0..self.slots.len() {
            if replaced.contains(&slot) || self.wave - self.slots[slot].wave > IDLE_WAVES {
                self.trim(slot, prompts, 0, memory);
            }
        }
        self.drop_duplicates(memory);
    }

    /// Books a slot that holds the longest cached prefix of `prompt`. `None` if calls under way leave no room.
    pub fn admit(&mut self, prompt: &Prompt, reply: usize, memory: &mut impl Memory) -> Option<usize> {
        // The last token is always computed, because the reply starts from its logits.
        let wanted = &prompt.tokens[..prompt.tokens.len().saturating_sub(1)];
        let sources =
            (0..self.slots.len()).filter(|&slot| !self.slots[slot].tokens.is_empty() && memory.can_share(slot));
        let matches = sources.map(|slot| (slot, common_length(&self.slots[slot].tokens, wanted)));
        let (source, length) = matches.max_by_key(|&(_, length)| length).unwrap_or((0, 0));
        let new = Slot {
            tokens: wanted[..length].to_vec(),
            cells: self.slots[source].cells[..length].to_vec(),
            lasting: prompt.lasting,
            wave: self.wave,
            booked: Some(prompt.tokens.len() + reply),
        };
        if demand(self.slots.iter().filter(|slot| slot.booked.is_some()).chain([&new])) > self.capacity {
            return None;
        }

        let free = (0..self.slots.len()).filter(|&slot| self.slots[slot].booked.is_none());
        let slot = free.min_by_key(|&slot| (!self.slots[slot].tokens.is_empty(), self.slots[slot].wave))?;
        if slot == source {
            self.truncate(slot, length, memory);
        } else {
            self.truncate(slot, 0, memory);
            if length > 0 {
                memory.share(source, slot, length);
            }
        }
        self.slots[slot] = new;
        self.make_room(0, memory).then_some(slot)
    }

    /// Evicts idle slots until `more` cells are free beyond those booked. False if calls under way hold too many.
    pub fn make_room(&mut self, more: usize, memory: &mut impl Memory) -> bool {
        while demand(self.slots.iter()) + more > self.capacity {
            let Some(oldest) = self.idle().min_by_key(|&slot| self.slots[slot].wave) else { return false };
            self.truncate(oldest, 0, memory);
        }
        true
    }

    pub fn length(&self, slot: usize) -> usize {
        self.slots[slot].tokens.len()
    }

    /// Records a token that has been computed.
    pub fn push(&mut self, slot: usize, token: Token) {
        self.cells_made += 1;
        self.slots[slot].tokens.push(token);
        self.slots[slot].cells.push(self.cells_made);
    }

    /// Ends a call. Its prompt stays until the next wave, which may ask it again.
    pub fn release(&mut self, slot: usize, prompt_length: usize, memory: &mut impl Memory) {
        self.slots[slot].booked = None;
        self.truncate(slot, if memory.can_share(slot) { prompt_length } else { 0 }, memory);
    }

    /// Forgets everything, for when a wave has ended early.
    pub fn clear(&mut self, memory: &mut impl Memory) {
        for (index, slot) in self.slots.iter_mut().enumerate() {
            memory.truncate(index, 0);
            *slot = Slot::default();
        }
    }

    fn idle(&self) -> impl Iterator<Item = usize> {
        (0..self.slots.len()).filter(|&slot| self.slots[slot].booked.is_none() && !self.slots[slot].tokens.is_empty())
    }

    /// Keeps what one of `prompts` can use, and at least `floor` tokens.
    fn trim(&mut self, slot: usize, prompts: &[Prompt], floor: usize, memory: &mut impl Memory) {
        let useful = prompts.iter().map(|prompt| common_length(&self.slots[slot].tokens, &prompt.tokens));
        self.truncate(slot, useful.fold(floor, usize::max), memory);
    }

    fn drop_duplicates(&mut self, memory: &mut impl Memory) {
        for slot in self.idle().collect::<Vec<_>>() {
            let covers = |other: usize| other != slot && self.slots[other].tokens.starts_with(&self.slots[slot].tokens);
            if let Some(other) = (0..self.slots.len()).find(|&other| covers(other)) {
                if self.length(other) == self.length(slot) {
                    self.slots[other].wave = self.slots[other].wave.max(self.slots[slot].wave);
                }
                self.truncate(slot, 0, memory);
            }
        }
    }

    fn truncate(&mut self, slot: usize, length: usize, memory: &mut impl Memory) {
        if length < self.length(slot) {
            memory.truncate(slot, length);
            self.slots[slot].tokens.truncate(length);
            self.slots[slot].cells.truncate(length);
        }
    }
}

/// The cells that these slots hold or have booked.
fn demand<'a>(slots: impl Iterator<Item = &'a Slot>) -> usize {
    let slots: Vec<&Slot> = slots.collect();
    let own = |(index, slot): (usize, &&Slot)| {
        // Cells are numbered as they are made, and two slots share only a prefix.
        let shared = |other: &&Slot| slot.cells.partition_point(|cell| other.cells.binary_search(cell).is_ok());
        slot.cells.len().max(slot.booked.unwrap_or(0)) - slots[..index].iter().map(shared).max().unwrap_or(0)
    };
    slots.iter().enumerate().map(own).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Mirror(Vec<Vec<Token>>);

    impl Memory for Mirror {
        fn share(&mut self, from: usize, to: usize, length: usize) {
            assert!(self.0[to].is_empty());
            self.0[to] = self.0[from][..length].to_vec();
        }

        fn truncate(&mut self, slot: usize, length: usize) {
            self.0[slot].truncate(length);
        }

        fn can_share(&self, _: usize) -> bool {
            true
        }
    }

    /// Each letter is a token, and a space stands before the last segment.
    fn prompt(text: &str) -> Prompt {
        Prompt { tokens: text.replace(' ', "").bytes().map(Token::from).collect(), lasting: text.find(' ').unwrap() }
    }

    /// Runs a wave one call at a time, and returns how many tokens each call had to compute.
    fn wave(slots: &mut Slots, mirror: &mut Mirror, texts: &[&str]) -> Vec<usize> {
        let prompts: Vec<_> = texts.iter().map(|text| prompt(text)).collect();
        slots.begin_wave(&prompts, mirror);
        let computed = prompts.iter().map(|prompt| {
            let slot = slots.admit(prompt, 2, mirror).unwrap();
            let rest = &prompt.tokens[slots.length(slot)..];
            rest.iter().for_each(|&token| slots.push(slot, token));
            mirror.0[slot].extend(rest);
            assert_eq!(mirror.0[slot], prompt.tokens);
            assert!(demand(slots.slots.iter()) <= slots.capacity);
            slots.release(slot, prompt.tokens.len(), mirror);
            rest.len()
        });
        computed.collect()
    }

    #[test]
    fn each_prefix_is_computed_once_and_stale_branches_go() {
        let (slots, mirror) = (&mut Slots::new(8, 100), &mut Mirror(vec![vec![]; 8]));
        assert_eq!(wave(slots, mirror, &["xxxxaa 1", "xxxxbb 1", "xxxxaa 2", "xxxxcc 1"]), [7, 3, 1, 3]);
        assert_eq!(wave(slots, mirror, &["xxxxaa 3", "xxxxaa 4"]), [1, 1]);
        assert_eq!(wave(slots, mirror, &["xxxxaa 5", "xxxxbb 5", "xxxxcc 5"]), [1, 1, 1]);
        assert_eq!(wave(slots, mirror, &["xxyyaa 6", "xxyybb 6", "xxyycc 6"]), [5, 3, 3]);
        assert_eq!(demand(slots.slots.iter()), 4 + 3 * 3);
    }

    #[test]
    fn a_full_cache_evicts_idle_slots_and_makes_other_calls_wait() {
        let (slots, mirror) = (&mut Slots::new(2, 10), &mut Mirror(vec![vec![]; 2]));
        assert_eq!(wave(slots, mirror, &["xxxxaa 1", "xxxxbb 1", "xxxxcc 1", "yyyyyy 1"]), [7, 3, 3, 7]);
        assert!(slots.admit(&prompt("xxxxaa 1"), 2, mirror).is_some());
        assert_eq!(slots.admit(&prompt("xxxxbb 1"), 2, mirror), None);
        assert!(slots.make_room(1, mirror) && !slots.make_room(2, mirror));
    }
}
