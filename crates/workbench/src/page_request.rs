//! A request as a page sees it, and what a page can answer.

use crate::access::Who;
use crate::caller::Caller;
use crate::page::{Page, link, sentences};
use crate::{App, lock};
use axum::RequestExt;
use axum::body::Bytes;
use axum::extract::{Multipart, RawPathParams, Request};
use axum::http::{Method, StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use kriterion_core::fingerprint::{fingerprint, sha256};
use kriterion_engine::Error;
use kriterion_engine::case_folder::FolderError;
use kriterion_service::ErrorKind;
use kriterion_service::people::{Actor, Person};
use kriterion_web::document::{Block, Tone};

pub const MAX_FORM_BYTES: usize = 2 << 20;
/// The largest document, and room for the form around it.
pub const MAX_UPLOAD_BYTES: usize = kriterion_documents::MAX_BYTES as usize + (64 << 10);

pub struct PageRequest {
    /// Nothing may change unless this is true.
    pub posted: bool,
    pub path: String,
    pub file: Option<File>,
    pub caller: Caller,
    parameters: Vec<(String, String)>,
    /// The query's fields, and then the form's.
    fields: Vec<(String, String)>,
}

/// An upload. Its name is only ever shown, and never used as a path.
pub struct File {
    pub name: String,
    pub bytes: Bytes,
}

pub type Answer = Result<Reply, Failure>;

pub enum Reply {
    Page(Box<Page>),
    /// An address, and what to say there.
    Redirect(String, Vec<Block>),
    Download {
        name: String,
        kind: &'static str,
        bytes: Vec<u8>,
    },
}

#[derive(Debug)]
pub struct Failure {
    status: StatusCode,
    pub error: Error,
}

impl PageRequest {
    pub async fn read(mut request: Request, caller: Caller, limit: usize) -> Result<Self, Failure> {
        let parameters: RawPathParams = request.extract_parts().await.map_err(|_| Failure::missing("page"))?;
        let pairs = |bytes: &[u8]| form_urlencoded::parse(bytes).into_owned().collect::<Vec<_>>();
        let mut page_request = Self {
            posted: request.method() == Method::POST,
            path: request.uri().path().into(),
            file: None,
            caller,
            parameters: parameters.iter().map(|(name, value)| (name.into(), value.into())).collect(),
            fields: pairs(request.uri().query().unwrap_or_default().as_bytes()),
        };
        let refuse = |status| match status {
            StatusCode::PAYLOAD_TOO_LARGE => {
                let message = format!("what was sent is over the limit of {} MB", limit >> 20);
                Failure::new(status, message, "go back, and send only the part that bears on the decision")
            }
            _ => Failure::new(status, "the form did not arrive whole", "go back, and send it again"),
        };
        let kind = request.headers().get(header::CONTENT_TYPE);
        if kind.is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/")) {
            let mut parts: Multipart = request.extract().await.map_err(|_| refuse(StatusCode::BAD_REQUEST))?;
            while let Some(part) = parts.next_field().await.map_err(|error| refuse(error.status()))? {
                let (field, file) = (part.name().unwrap_or_default().to_owned(), part.file_name().map(str::to_owned));
                let bytes = part.bytes().await.map_err(|error| refuse(error.status()))?;
                match file.as_deref().and_then(|path| path.rsplit(['/', '\\']).next()) {
                    Some("") => {}
                    Some(name) => page_request.file = Some(File { name: name.into(), bytes }),
                    None => page_request.fields.push((field, String::from_utf8_lossy(&bytes).into())),
                }
            }
        } else {
            page_request
                .fields
                .extend(pairs(&request.extract::<Bytes, _>().await.map_err(|error| refuse(error.status()))?));
        }
        page_request.fields.iter_mut().for_each(|(_, value)| *value = value.replace("\r\n", "\n"));
        Ok(page_request)
    }

    /// Equal for two requests in which one person sends the same things to the same address.
    pub fn fingerprint(&self) -> String {
        let file = self.file.as_ref().map(|file| (&file.name, sha256(&file.bytes)));
        fingerprint(&(self.person_id(), &self.path, &self.fields, file))
    }

    /// Whether whoever asks is one of these. Someone who works alone is all of them.
    pub fn is(&self, who: Who) -> bool {
        self.caller.is(who)
    }

    /// The listed person who is asking, as the list now has them.
    pub fn person(&self) -> Option<&Person> {
        self.caller.person()
    }

    /// Empty when no one in particular is asking.
    pub fn person_id(&self) -> &str {
        self.person().map_or("", |person| &person.id)
    }

    /// For any service function that edits or records.
    pub fn actor(&self) -> &Actor {
        self.caller.actor()
    }

    /// A named part of the address.
    pub fn part(&self, name: &str) -> &str {
        self.parameters.iter().find(|(each, _)| each == name).map_or("", |(_, value)| value)
    }

    /// Empty when the field is absent.
    pub fn get(&self, name: &str) -> &str {
        self.all(name).last().unwrap_or_default()
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.fields.iter().filter(move |(each, _)| each == name).map(|(_, value)| value.as_str())
    }
}

impl Reply {
    pub fn to(address: impl Into<String>) -> Self {
        Self::Redirect(address.into(), Vec::new())
    }

    /// Goes to a page, which then says what was done.
    pub fn done(address: impl Into<String>, what: impl Into<String>, warnings: &[String]) -> Self {
        let done = Block::notice(Tone::Good, ("news", "done"), what.into());
        Self::Redirect(address.into(), [done].into_iter().chain(crate::page::warnings(warnings)).collect())
    }

    pub fn respond(self, app: &App, page_request: &PageRequest) -> Response {
        let person = page_request.person_id().to_owned();
        match self {
            Self::Page(page) => {
                let mut news = lock(&app.news).remove(&(person, page_request.path.clone())).unwrap_or_default();
                news.iter_mut().for_each(|block| app.server_paths.hide_in_block(block));
                let page = page.hiding(&app.server_paths);
                (page.status(), Html(page.html(&news, Some(&page_request.caller)))).into_response()
            }
            Self::Redirect(address, news) => {
                let response = Redirect::to(&address).into_response();
                if !news.is_empty() {
                    lock(&app.news).insert((person, address), news);
                }
                response
            }
            Self::Download { name, kind, bytes } => {
                let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
                let attachment = format!("attachment; filename=\"{name}\"");
                ([(header::CONTENT_TYPE, kind), (header::CONTENT_DISPOSITION, &attachment)], bytes).into_response()
            }
        }
    }
}

impl Failure {
    pub fn new(status: StatusCode, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { status, error: Error::new(message, hint) }
    }

    pub fn missing(what: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, format!("there is no such {what}"), "it may have been moved or deleted")
    }

    pub fn crashed() -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "this page failed", "the terminal has the details to report")
    }

    pub fn respond(mut self, app: &App, caller: &Caller) -> Response {
        let Error { message, hint } = &mut self.error;
        [message].into_iter().chain(hint).for_each(|words| app.server_paths.hide_in(words));
        self.page(Some(caller))
    }

    fn page(self, caller: Option<&Caller>) -> Response {
        let notice = Block::notice(Tone::Bad, ("failure", self.status.as_u16()), sentences(&self.error));
        let mut page = Page::new("This page cannot be shown").blocks([notice]);
        if caller.is_some() || !matches!(self.status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
            page = page.blocks([Block::paragraph(link("Back to the portfolio", "/"))]);
        }
        (self.status, Html(page.html(&[], caller))).into_response()
    }
}

/// For a request whose caller is not known.
impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        self.page(None)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { status: StatusCode::CONFLICT, error }
    }
}

impl From<kriterion_service::Error> for Failure {
    fn from(error: kriterion_service::Error) -> Self {
        let status = match error.kind {
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Forbidden => StatusCode::FORBIDDEN,
            _ => StatusCode::CONFLICT,
        };
        Self { status, error: error.into() }
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Error::from(error).into()
    }
}

impl From<FolderError> for Failure {
    fn from(error: FolderError) -> Self {
        match error {
            FolderError::File { path, message, hint } => {
                Error::new(format!("{}: {message}", path.display()), hint).into()
            }
            other => Error { message: other.to_string(), hint: None }.into(),
        }
    }
}
