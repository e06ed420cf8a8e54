//! Every address, and the page that answers it. One function both shows a form and takes it back.

use crate::guard::{Guard, protect};
use crate::page_request::{Answer, Failure, MAX_FORM_BYTES, MAX_UPLOAD_BYTES, PageRequest};
use crate::{App, pages};
use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use std::sync::Arc;

pub const STYLES: &str = "/assets/workbench.css";

type Handler = fn(&App, &PageRequest) -> Answer;

pub fn router(app: Arc<App>, guard: Guard) -> Router {
    let styles = [kriterion_web::STYLESHEET, include_str!("../assets/workbench.css")].concat();
    let script = include_str!("../assets/workbench.js");
    Router::new()
        .route("/", page(pages::portfolio::show))
        .route("/reviews.ics", page(pages::portfolio::calendar))
        .route("/new", page(pages::new_case::blank))
        .route("/examples", page(pages::new_case::example))
        .route("/cases/{case}", page(pages::case::overview))
        .route("/cases/{case}/remove", page(pages::case::remove))
        .route("/cases/{case}/workbook.xlsx", page(pages::case::workbook))
        .route("/cases/{case}/question", page(pages::settings::question))
        .route("/cases/{case}/discounting", page(pages::settings::discounting))
        .route("/cases/{case}/undo", page(pages::undo::show))
        .route("/cases/{case}/text", page(pages::text::edit))
        .route("/cases/{case}/what-if", page(pages::what_if::explore))
        .route("/cases/{case}/link", upload(pages::link::workbook))
        .route("/cases/{case}/import/evidence", upload(pages::import::evidence))
        .route("/cases/{case}/import/figures", upload(pages::import::figures))
        .route("/cases/{case}/documents", upload(pages::extract::upload))
        .route("/cases/{case}/documents/{reading}", page(pages::extract::proposals))
        .route("/cases/{case}/committee", page(pages::committee::start))
        .route("/cases/{case}/options", page(pages::options::list))
        .route("/cases/{case}/options/{entry}", page(pages::options::edit))
        .route("/cases/{case}/options/{entry}/delete", page(pages::options::delete))
        .route("/cases/{case}/{list}", page(pages::lists::show))
        .route("/cases/{case}/{list}/{entry}", page(pages::entry::edit))
        .route("/cases/{case}/{list}/{entry}/delete", page(pages::entry::delete))
        .route("/runs/{run}", page(pages::run::show))
        .route("/runs/{run}/cancel", page(pages::progress::cancel))
        .route("/runs/{run}/resume", page(pages::progress::resume))
        .route("/runs/{run}/paper", page(pages::run::paper))
        .route("/runs/{run}/paper.html", page(pages::run::download))
        .route("/runs/{run}/corrections", page(pages::corrections::show))
        .route("/runs/{run}/view", page(pages::decide::first_view))
        .route("/runs/{run}/decide", page(pages::decide::decide))
        .route("/runs/{run}/contract", page(pages::contract::sign))
        .route("/runs/{run}/review", page(pages::review::enter))
        .route("/runs/{run}/reviews/{number}", page(pages::review::correct))
        .route("/runs/{run}/course", page(pages::course::change))
        .route(STYLES, get(([(header::CONTENT_TYPE, "text/css; charset=utf-8")], styles)))
        .route("/assets/workbench.js", get(([(header::CONTENT_TYPE, "text/javascript; charset=utf-8")], script)))
        .fallback(async || Failure::missing("page"))
        .layer(axum::middleware::from_fn_with_state(guard, protect))
        .with_state(app)
}

fn page(handler: Handler) -> MethodRouter<Arc<App>> {
    route(handler, MAX_FORM_BYTES)
}

fn upload(handler: Handler) -> MethodRouter<Arc<App>> {
    route(handler, MAX_UPLOAD_BYTES)
}

fn route(handler: Handler, limit: usize) -> MethodRouter<Arc<App>> {
    let respond = move |State(app), request: Request| answer(app, request, handler, limit);
    get(respond).post(respond).layer(DefaultBodyLimit::max(limit))
}

/// Pages read files and compute, so they run off the thread that takes requests.
async fn answer(app: Arc<App>, request: Request, handler: Handler, limit: usize) -> Result<Response, Failure> {
    let page_request = PageRequest::read(request, limit).await?;
    let work = move || {
        let answer = app.submissions.once(&page_request, || handler(&app, &page_request));
        answer.map(|reply| reply.respond(&app, &page_request)).into_response()
    };
    tokio::task::spawn_blocking(work).await.map_err(|_| {
        Failure::new(StatusCode::INTERNAL_SERVER_ERROR, "this page failed", "the terminal has the details to report")
    })
}
