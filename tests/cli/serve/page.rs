//! A page of the workbench: its text, and what its form would send.

use regex::Regex;
use reqwest::blocking::{RequestBuilder, Response};
use std::sync::LazyLock;

#[derive(Debug)]
pub struct Page {
    pub status: u16,
    pub path: String,
    pub html: String,
}

impl Page {
    pub fn of(request: RequestBuilder) -> Self {
        Self::read(request.send().unwrap())
    }

    pub fn read(response: Response) -> Self {
        Self { status: response.status().as_u16(), path: response.url().path().into(), html: response.text().unwrap() }
    }

    pub fn text(&self) -> String {
        static TAG: LazyLock<Regex> = LazyLock::new(|| Regex::new("<[^>]*>").unwrap());
        unescape(&TAG.replace_all(&self.html, ""))
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.text().contains(text), "{} does not say `{text}`:\n{}", self.path, self.text());
        self
    }

    /// Where each link leads, within the workbench.
    pub fn links(&self) -> Vec<String> {
        let links = self.html.split("<a").filter_map(|tag| attribute(tag.split_once('>')?.0, "href"));
        links.filter(|link| link.starts_with(['/', '#'])).collect()
    }

    pub fn value(&self, name: &str) -> String {
        self.fields().into_iter().find(|(each, _)| each == name).unwrap_or_default().1
    }

    /// The error that stands beside a field.
    pub fn error(&self, name: &str) -> Option<String> {
        let pattern = format!(r#"class="error"[^>]*>([^<]*)</strong>\s*<\w+ type="text" id="[^"]*" name="{name}""#);
        Some(unescape(&Regex::new(&pattern).unwrap().captures(&self.html)?[1]))
    }

    pub fn action(&self) -> String {
        // The form that signs out comes before the page's own.
        let main = self.html.split_once("<main>").map_or("", |(_, main)| main);
        let form = main.split_once("<form").unwrap_or_else(|| panic!("no form in:\n{}", self.text())).1;
        attribute(form, "action").unwrap()
    }

    pub fn body(&self, changes: &[(&str, &str)]) -> String {
        let kept = self.fields().into_iter().filter(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
        let mut url = reqwest::Url::parse("form:").unwrap();
        url.query_pairs_mut().extend_pairs(kept).extend_pairs(changes);
        url.query().unwrap_or_default().into()
    }

    /// What a browser would send if nothing were touched.
    pub fn fields(&self) -> Vec<(String, String)> {
        static CONTROL: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?s)<input([^>]*)>|<textarea([^>]*)>\n(.*?)</textarea>|<select([^>]*)>(.*?)</select>").unwrap()
        });
        let field = |found: regex::Captures<'_>| {
            let mut parts = found.iter().skip(1).flatten().map(|part| part.as_str());
            let tag = parts.next()?;
            let value = match parts.next() {
                Some(text) if found[0].starts_with("<textarea") => unescape(text),
                Some(options) => attribute(
                    options.split("<option").find(|each| each.contains("\" selected>")).unwrap_or(options),
                    "value",
                )?,
                None if matches!(&*attribute(tag, "type")?, "radio" | "checkbox") && !tag.ends_with(" checked") => {
                    return None;
                }
                None => attribute(tag, "value")?,
            };
            Some((attribute(tag, "name")?, value))
        };
        CONTROL.captures_iter(&self.html).filter_map(field).collect()
    }
}

fn attribute(tag: &str, name: &str) -> Option<String> {
    Some(unescape(tag.split_once(&format!(" {name}=\""))?.1.split_once('"')?.0))
}

fn unescape(html: &str) -> String {
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#x27;", "'"), ("&#x2f;", "/"), ("&amp;", "&")];
    entities.iter().fold(html.into(), |text, (entity, letter)| text.replace(entity, letter))
}
