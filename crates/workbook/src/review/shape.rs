//! Whether two cells hold the same formula, as if one were filled from the other.

use crate::Workbook;
use crate::book::{Address, Area, Direction};
use crate::formula::{area, children_mut};
use ironcalc_base::expressions::parser::Node;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

pub struct Shapes<'a> {
    workbook: &'a Workbook,
    known: RefCell<HashMap<Address, Option<Rc<Shape>>>>,
}

pub struct Shape {
    at: Address,
    /// The formula with its references taken out.
    pub frame: Node,
    pub references: Vec<Area>,
}

impl<'a> Shapes<'a> {
    pub fn new(workbook: &'a Workbook) -> Self {
        Self { workbook, known: RefCell::default() }
    }

    pub fn of(&self, at: Address) -> Option<Rc<Shape>> {
        let make = || {
            let mut shape = Shape { at, frame: Node::clone(&self.workbook.formula(at)?.tree), references: Vec::new() };
            take_references(&mut shape.frame, at, &mut shape.references);
            Some(Rc::new(shape))
        };
        self.known.borrow_mut().entry(at).or_insert_with(make).clone()
    }

    pub fn alike(&self, a: Address, b: Address) -> bool {
        self.of(a).zip(self.of(b)).is_some_and(|(a, b)| a.frame == b.frame && a.reads_like(&b))
    }

    /// How many cells hold one formula, from `start` on in one direction. It counts no further than four.
    pub fn run(&self, start: Address, way: Direction, sign: i32) -> usize {
        (0..4).take_while(|by| self.alike(start, start.step(way, sign * by))).count()
    }
}

impl Shape {
    pub fn cells_read(&self) -> usize {
        self.references.iter().map(|area| area.size()).sum()
    }

    /// Each reference either stays where it is or moves with the formula, with or without a `$`.
    pub fn reads_like(&self, other: &Self) -> bool {
        let (down, across) = (other.at.row - self.at.row, other.at.column - self.at.column);
        let follows = |a: Address, b: Address| {
            a.sheet == b.sheet && [0, down].contains(&(b.row - a.row)) && [0, across].contains(&(b.column - a.column))
        };
        let pairs = || self.references.iter().zip(&other.references);
        self.references.len() == other.references.len()
            && pairs().all(|(a, b)| follows(a.first, b.first) && follows(a.last, b.last))
    }
}

fn take_references(node: &mut Node, at: Address, references: &mut Vec<Area>) {
    match area(node, at) {
        Some(area) => {
            references.push(area);
            *node = Node::EmptyArgKind;
        }
        None => children_mut(node).into_iter().for_each(|child| take_references(child, at, references)),
    }
}
