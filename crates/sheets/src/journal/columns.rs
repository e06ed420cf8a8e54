//! Finds the row of headings, and which column is which.

use super::JournalSetting;
use super::codes::side_of_type;
use crate::amount::{Units, currency, is_currency, units_in};
use crate::question::{Cause, Question, Setting};
use crate::read::{HEADER_ROWS, Sheet};
use crate::words::{key, pattern, plain, quoted, word};
use kriterion_core::problem::Place;
use std::str::FromStr;
use strum::{Display, EnumString, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Column {
    Date,
    AccountCode,
    Account,
    AccountName,
    Debit,
    Credit,
    Amount,
    /// Says `Dr` or `Cr` of a single amount.
    Marker,
    /// Says whether a row is a posted actual.
    Status,
    /// These two say which rows are credits, where amounts have no sign.
    PostingKey,
    Type,
    Currency,
    /// That of the amounts which are in the books' own currency.
    LocalCurrency,
    Project,
    CostCentre,
    Reference,
    Description,
}

/// A person's word on which column is which, as `date=Booked on`. The heading may also be a cell's address.
#[derive(Clone, Debug, PartialEq)]
pub struct ColumnChoice {
    pub column: Column,
    pub heading: String,
}

pub struct Columns {
    pub header: usize,
    pub date: usize,
    /// A code, a name, or both. With neither, rows take the account that is written above them.
    pub account: Vec<usize>,
    pub money: Money,
    pub statuses: Vec<usize>,
    /// The posting key is among them.
    pub types: Vec<usize>,
    pub posting_key: Option<usize>,
    pub currency: Option<usize>,
    pub project: Option<usize>,
    pub cost_centre: Option<usize>,
    pub reference: Option<usize>,
    pub description: Option<usize>,
}

#[derive(Clone, Copy)]
pub enum Money {
    Pair { debit: usize, credit: usize },
    Single { amount: usize, marker: Option<usize> },
}

/// Words that say an amount is in the books' own currency, whatever currency its invoice had.
const OWN_CURRENCY: [&str; 10] =
    ["base", "accounted", "functional", "local", "loc", "lc", "home", "company", "lcy", "accounting"];

impl Column {
    /// The likeliest first.
    fn headings(self) -> &'static str {
        match self {
            Self::Date => {
                "posting date,pstng date,posted date,post date,date posted,posted on,gl date,accounting date,effective date,\
                 journal date,booking date,date,transaction date,trans date,txn date,entry date,posted,document date"
            }
            Self::AccountCode => {
                "account code,account no,account number,account id,gl code,gl account no,gl account code,\
                 gl account number,nominal code,ledger code,acct no,nc"
            }
            Self::Account => {
                "account,gl account,nominal account,ledger account,main account,natural account,nominal,acct,ac,\
                 cost element"
            }
            Self::AccountName => "account name,account description,gl account name,nominal name,account title",
            Self::Debit => {
                "debit,debits,debit amount,amount debit,dr,dr amount,amount dr,debit value,entered debit,entered dr"
            }
            Self::Credit => {
                "credit,credits,credit amount,amount credit,cr,cr amount,amount cr,credit value,entered credit,entered cr"
            }
            Self::Amount => {
                "net amount,amount,net,value,signed amount,line amount,posted amount,transaction amount,amount curr,\
                 amount cur,amount code,code value,amount document,amount doc curr,amount transaction,amount dc"
            }
            Self::Marker => {
                "dr cr,cr dr,dc,cd,debit credit,credit debit,debit or credit,dr cr indicator,dc indicator,\
                 debit credit indicator,debit credit ind,debit credit code,dr cr flag,dc flag,dc ind,deb cred,sh,shkzg"
            }
            Self::Status => {
                "balance type,actual flag,amount type,value type,scenario,status,posting status,posted status,\
                 journal status,batch status,journal batch status,document status,doc status,posted flag,deleted"
            }
            Self::PostingKey => "posting key,post key,pstng key,pst key,pst ky,pk,bschl",
            Self::Type => {
                "type,tp,transaction type,trans type,tran type,txn type,type code,entry type,line type,journal type,\
                 document type,doc type"
            }
            Self::LocalCurrency => {
                "local currency,lcurr,loc curr,company code currency,ledger currency,functional currency,base currency"
            }
            Self::Currency => "currency,currency code,ccy,curr,cur,transaction currency,document currency",
            Self::Project => {
                "project code,project id,project no,project number,project,project name,wbs,wbs element,job,job no,\
                 job code"
            }
            Self::CostCentre => "cost centre,cost center,cost centre code,cost center code,department,dept",
            Self::Reference => {
                "journal id,journal no,journal number,journal ref,journal,document no,document number,doc no,voucher,\
                 voucher no,transaction id,transaction no,entry no,reference,ref,document,num"
            }
            Self::Description => {
                "description,line description,narrative,narration,details,memo,memo description,text,line text,\
                 particulars"
            }
        }
    }

    /// Lower is likelier.
    fn rank(self, bare: &str) -> Option<usize> {
        self.headings().split(',').position(|name| name.bytes().filter(|byte| *byte != b' ').eq(bare.bytes()))
    }

    fn is_money(self) -> bool {
        matches!(self, Self::Debit | Self::Credit | Self::Amount)
    }
}

pub fn is_heading(text: &str) -> bool {
    let bare = bare(text);
    Column::VARIANTS.iter().any(|column| column.rank(&bare).is_some())
}

/// A heading without its spaces, and without what it says of currency: `Debit in GBP` is `debit`.
fn bare(text: &str) -> String {
    let words = key(&text[..text.floor_char_boundary(200)]);
    let names_currency = |column: Column| column.rank(&words.replace(' ', "")).is_some();
    if names_currency(Column::Currency) || names_currency(Column::LocalCurrency) || words.contains("date") {
        return words.replace(' ', "");
    }
    let is_aside = |word: &str| {
        currency(word).is_some() || OWN_CURRENCY.contains(&word) || matches!(word, "in" | "currency" | "000" | "k")
    };
    words.split(' ').filter(|word| !is_aside(word)).collect()
}

impl Columns {
    pub fn find(sheet: &Sheet, currency: &str, choices: &[ColumnChoice]) -> Result<Self, Question> {
        let known = |row: &usize| {
            let is_chosen = |column| choices.iter().any(|choice| sheet.is_called((*row, column), &choice.heading));
            sheet.filled(*row).filter(|(column, cell)| is_heading(&cell.text()) || is_chosen(*column)).count()
        };
        let header = (0..sheet.rows.len().min(HEADER_ROWS)).rev().max_by_key(known).filter(|row| known(row) > 1);
        let Some(header) = header else {
            let message = "no row has the headings of a journal, such as Date, Account, Debit and Credit";
            let mend = "export the journal with its headings, or name its columns, as in --column date=A1";
            return Err(Question::new(Cause::Mistake, Place::file(&sheet.file), message).or_mend(mend));
        };
        let headings = Headings::of(sheet, header, currency, choices)?;
        let date = headings.find(Column::Date)?.ok_or_else(|| headings.ask_for(Column::Date))?;
        let money = headings.money()?;
        let mut account = Vec::new();
        for column in [Column::AccountCode, Column::Account, Column::AccountName] {
            account.extend(headings.find(column)?);
        }
        account.truncate(2);
        let is_lone = |row: usize| sheet.filled(row).count() == 1;
        if account.is_empty() && !(header + 1..header + 4).any(is_lone) {
            return Err(headings.ask_for(Column::Account));
        }
        let is_converted = money.columns().iter().all(|column| headings.is_in_own_currency(*column));
        let is_key = |at: &usize| Column::PostingKey.rank(&bare(&headings.heading(*at))).is_some();
        let posting_key = headings.find(Column::PostingKey)?.or(money.marker().filter(is_key));
        let says_posted = headings.bare.iter().filter(|(at, bare)| bare == "posted" && *at != date).map(|(at, _)| *at);
        Ok(Self {
            header,
            statuses: headings.all(Column::Status).chain(says_posted).collect(),
            types: posting_key.into_iter().chain(headings.all(Column::Type)).chain(headings.unnamed_types()).collect(),
            posting_key,
            date,
            account,
            money,
            currency: headings.find(if is_converted { Column::LocalCurrency } else { Column::Currency })?,
            project: headings.find(Column::Project)?,
            cost_centre: headings.find(Column::CostCentre)?,
            reference: headings.find(Column::Reference)?,
            description: headings.find(Column::Description)?,
        })
    }
}

impl Money {
    pub fn marker(self) -> Option<usize> {
        match self {
            Self::Pair { .. } => None,
            Self::Single { marker, .. } => marker,
        }
    }

    /// Those that hold amounts.
    pub fn columns(self) -> Vec<usize> {
        match self {
            Self::Pair { debit, credit } => vec![debit, credit],
            Self::Single { amount, .. } => vec![amount],
        }
    }
}

/// 1 for a debit, and -1 for a credit. `S` and `H` are German, and SAP writes them in any language.
pub fn marker(text: &str) -> Option<i64> {
    match plain(text).trim_end_matches('.') {
        "dr" | "db" | "d" | "debit" | "s" | "+" => Some(1),
        "cr" | "c" | "credit" | "h" | "-" => Some(-1),
        _ => None,
    }
}

struct Headings<'a> {
    sheet: &'a Sheet,
    row: usize,
    currency: &'a str,
    chosen: Vec<(Column, usize)>,
    /// Of the columns that no one has chosen.
    bare: Vec<(usize, String)>,
}

impl<'a> Headings<'a> {
    fn of(sheet: &'a Sheet, row: usize, currency: &'a str, choices: &[ColumnChoice]) -> Result<Self, Question> {
        let mut chosen = Vec::new();
        for ColumnChoice { column, heading } in choices {
            let Some((at, _)) = sheet.filled(row).find(|(at, _)| sheet.is_called((row, *at), heading)) else {
                let all: Vec<String> = sheet.filled(row).map(|(_, cell)| quoted(&cell.text())).collect();
                let question = Question::new(Cause::Mistake, sheet.place(row, 0), format!("no heading is `{heading}`"));
                return Err(question.or_mend(format!("the headings are {}", all.join(", "))));
            };
            chosen.push((*column, at));
        }
        let free = sheet.filled(row).filter(|(at, _)| chosen.iter().all(|(_, taken)| taken != at));
        Ok(Self { sheet, row, currency, bare: free.map(|(at, cell)| (at, bare(&cell.text()))).collect(), chosen })
    }

    fn chosen(&self, column: Column) -> Option<usize> {
        self.chosen.iter().rfind(|(each, _)| *each == column).map(|(_, at)| *at)
    }

    fn find(&self, column: Column) -> Result<Option<usize>, Question> {
        if let Some(at) = self.chosen(column) {
            return Ok(Some(at));
        }
        let ranked = self.bare.iter().filter_map(|(at, bare)| {
            let rank = column.rank(bare)?;
            Some(((if column.is_money() { self.foreignness(*at) } else { 0 }, rank), *at))
        });
        let ranked: Vec<_> = ranked.collect();
        let best = ranked.iter().map(|(rank, _)| *rank).min();
        match ranked.iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, at)| *at).collect::<Vec<_>>()[..] {
            ref tied @ [first, _, ..] if column.is_money() || column == Column::Date => {
                let message = format!("{} columns could hold the {column}", tied.len());
                let question = Question::new(Cause::Heading, self.sheet.place(self.row, first), message);
                Err(tied.iter().fold(question, |question, at| self.offer(question, column, *at)))
            }
            ref found => Ok(found.first().copied()),
        }
    }

    /// Every column of a kind that an extract may have several of.
    fn all(&self, column: Column) -> impl Iterator<Item = usize> {
        let named = self.bare.iter().filter(move |(_, bare)| column.rank(bare).is_some()).map(|(at, _)| *at);
        self.chosen(column).into_iter().chain(named)
    }

    /// Columns with an unknown heading that hold only codes for debits and credits.
    fn unnamed_types(&self) -> impl Iterator<Item = usize> {
        self.unknown().filter(move |at| {
            let texts = (self.row + 1..self.sheet.rows.len()).map(|row| self.sheet.text(row, *at));
            let sides = texts.filter(|text| !text.is_empty()).map(|text| side_of_type(&text));
            sides.collect::<Option<Vec<i64>>>().is_some_and(|sides| sides.contains(&1) && sides.contains(&-1))
        })
    }

    fn unknown(&self) -> impl Iterator<Item = usize> {
        let is_unknown = |bare: &str| Column::VARIANTS.iter().all(|each| each.rank(bare).is_none());
        self.bare.iter().filter(move |(_, bare)| is_unknown(bare)).map(|(at, _)| *at)
    }

    fn money(&self) -> Result<Money, Question> {
        let pair = match self.chosen(Column::Amount) {
            Some(_) => (None, None),
            None => (self.find(Column::Debit)?, self.find(Column::Credit)?),
        };
        let single = |amount| Ok(Money::Single { amount, marker: self.marker(amount)? });
        if let (Some(debit), Some(credit)) = pair {
            // An amount in the books' own currency says more than debits and credits in each invoice's.
            let is_better = |at: &usize| self.foreignness(*at) == 0 && self.foreignness(debit) > 0;
            let converted = self.find(Column::Amount).ok().flatten().filter(is_better);
            let is_mixed = self.find(Column::Currency)?.is_some() && self.chosen(Column::Debit).is_none();
            return converted.filter(|_| is_mixed).map_or(Ok(Money::Pair { debit, credit }), single);
        }
        match (self.find(Column::Amount)?, pair) {
            (Some(amount), _) => single(amount),
            (None, (Some(debit), _)) => Err(self.offer(self.ask_for(Column::Credit), Column::Amount, debit)),
            (None, (_, Some(_))) => Err(self.ask_for(Column::Debit)),
            (None, _) => Err(self.ask_for(Column::Amount)),
        }
    }

    /// To miss a marker would turn credits into spend, so one is also known by what its column holds.
    fn marker(&self, amount: usize) -> Result<Option<usize>, Question> {
        let holds_markers = |at: &usize| {
            let texts = (self.row + 1..self.sheet.rows.len()).map(|row| self.sheet.text(row, *at));
            let texts: Vec<String> = texts.filter(|text| !text.is_empty()).take(200).collect();
            let is_typed = ["type", "sign", "side", "ind"].iter().any(|word| self.heading(*at).contains(word));
            let markers = texts.iter().filter(|text| marker(text).is_some() && (is_typed || text.len() > 1)).count();
            *at != amount && 2 * markers > texts.len()
        };
        let is_free = |at: &usize| self.chosen.iter().all(|(_, taken)| taken != at);
        let mut columns = (0..self.sheet.rows[self.row].len().max(amount + 2)).filter(is_free);
        Ok(self.find(Column::Marker)?.or_else(|| columns.find(holds_markers)))
    }

    fn heading(&self, at: usize) -> String {
        plain(&self.sheet.text(self.row, at))
    }

    fn is_in_own_currency(&self, at: usize) -> bool {
        self.heading(at).split(|c: char| !c.is_alphanumeric()).any(|word| OWN_CURRENCY.contains(&word))
    }

    /// 0 for the case's currency or the books' own, 1 where the heading names none, and 2 for another.
    fn foreignness(&self, at: usize) -> usize {
        match units_of_heading(&self.heading(at)).currency {
            Some(named) => 2 * usize::from(!is_currency(named, self.currency)),
            None => usize::from(!self.is_in_own_currency(at)),
        }
    }

    fn ask_for(&self, column: Column) -> Question {
        let message = format!("no heading is known to mean the {column}");
        let question = Question::new(Cause::Heading, self.sheet.place(self.row, 0), message);
        let question = self.unknown().take(12).fold(question, |question, at| self.offer(question, column, at));
        question.or_mend(format!("export the journal with a column for the {column}"))
    }

    fn offer(&self, question: Question, column: Column, at: usize) -> Question {
        let address = self.sheet.address(self.row, at);
        let heading = address.rsplit('!').next().unwrap_or_default().into();
        let when = format!("{} holds the {column}", quoted(&self.sheet.text(self.row, at)));
        question.answer(when, Setting::Journal(JournalSetting::Column(ColumnChoice { column, heading })))
    }
}

/// In a heading, a currency's code needs no brackets to be one: `Debit GBP`.
pub fn units_of_heading(text: &str) -> Units {
    // `in local currency` says whose currency it is, and names neither a currency nor a scale.
    let whose = pattern!(format!(
        r"(?i)\bin ({}|document|doc|transaction|dc)\b\.?( code\b)? ?(currency\b|curr?\b\.?)?",
        OWN_CURRENCY.join("|")
    ));
    let mut units = units_in(&whose.replace_all(text, ""));
    if let Some(code) = units.unclear_currency.as_deref().and_then(currency).filter(|_| units.currency.is_none()) {
        (units.currency, units.unclear_currency) = (Some(code), None);
    }
    // `Cr` is a credit here, and not a crore.
    units.unclear_scale.take_if(|word| word == "cr");
    units
}

impl FromStr for ColumnChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (column, heading) = text.split_once('=').ok_or("write WHAT=HEADING, such as \"date=Booked on\"")?;
        Ok(Self { column: word(column)?, heading: heading.trim().into() })
    }
}
