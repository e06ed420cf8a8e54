//! Every address, the page that answers it, and who may use it.

use crate::access::{Route, Who};
use crate::caller::Caller;
use crate::guard::{Guard, protect};
use crate::page_request::{Failure, PageRequest};
use crate::{App, pages};
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{Method, header};
use axum::response::Response;
use axum::routing::get;
use axum::{Extension, Router};
use std::sync::Arc;

pub const STYLES: &str = "/assets/workbench.css";
pub const SCRIPT: &str = "/assets/workbench.js";

/// The pages of a case and of a run. Other features list their own, in `pages::routes`.
pub fn table() -> Vec<Route> {
    use Who::{Approvers, Authors, Everyone, Members, Nobody};
    const VIEW_GIVERS: Who = Who::AnyOf(&[Members, Approvers]);
    const RUN_STARTERS: Who = Who::AnyOf(&[Authors, Approvers]);
    const REPORTERS: Who = Who::AnyOf(&[Authors, Approvers]);
    let (page, upload) = (Route::page, Route::upload);
    let mut routes = vec![
        // Address, page, who may GET, who may POST.
        page("/", pages::portfolio::show, Everyone, Nobody),
        page("/reviews.ics", pages::portfolio::calendar, Everyone, Nobody),
        page("/new", pages::new_case::blank, Authors, Authors),
        page("/examples", pages::new_case::example, Authors, Authors),
        page("/cases/{case}", pages::case::overview, Everyone, Nobody),
        page("/cases/{case}/remove", pages::case::remove, Authors, Authors),
        page("/cases/{case}/workbook.xlsx", pages::case::workbook, Everyone, Nobody),
        page("/cases/{case}/question", pages::settings::question, Authors, Authors),
        page("/cases/{case}/discounting", pages::settings::discounting, Authors, Authors),
        page("/cases/{case}/undo", pages::undo::show, Authors, Authors),
        page("/cases/{case}/text", pages::text::edit, Authors, Authors),
        page("/cases/{case}/what-if", pages::what_if::explore, Everyone, Authors),
        upload("/cases/{case}/link", pages::link::workbook, Authors, Authors),
        upload("/cases/{case}/import/evidence", pages::import::evidence, Authors, Authors),
        upload("/cases/{case}/import/figures", pages::import::figures, Authors, Authors),
        upload("/cases/{case}/documents", pages::extract::upload, Authors, Authors),
        page("/cases/{case}/documents/{reading}", pages::extract::proposals, Authors, Authors),
        page("/cases/{case}/committee", pages::committee::start, Everyone, RUN_STARTERS),
        page("/cases/{case}/options", pages::options::list, Everyone, Authors),
        page("/cases/{case}/options/{entry}", pages::options::edit, Authors, Authors),
        page("/cases/{case}/options/{entry}/delete", pages::options::delete, Authors, Authors),
        page("/cases/{case}/{list}", pages::lists::show, Everyone, Nobody),
        page("/cases/{case}/{list}/{entry}", pages::entry::edit, Authors, Authors),
        page("/cases/{case}/{list}/{entry}/delete", pages::entry::delete, Authors, Authors),
        page("/runs/{run}", pages::run::show, Everyone, Nobody),
        page("/runs/{run}/cancel", pages::progress::cancel, RUN_STARTERS, RUN_STARTERS),
        page("/runs/{run}/resume", pages::progress::resume, RUN_STARTERS, RUN_STARTERS),
        page("/runs/{run}/paper", pages::run::paper, Everyone, Nobody),
        page("/runs/{run}/paper.html", pages::run::download, Everyone, Nobody),
        page("/runs/{run}/corrections", pages::corrections::show, Everyone, Authors),
        page("/runs/{run}/view", pages::decide::first_view, VIEW_GIVERS, VIEW_GIVERS),
        page("/runs/{run}/decide", pages::decide::decide, Approvers, Approvers),
        page("/runs/{run}/countersign", pages::decide::countersign::sign, Approvers, Approvers),
        page("/runs/{run}/contract", pages::contract::sign, REPORTERS, REPORTERS),
        page("/runs/{run}/review", pages::review::enter, REPORTERS, REPORTERS),
        page("/runs/{run}/reviews/{number}", pages::review::correct, REPORTERS, REPORTERS),
        page("/runs/{run}/course", pages::course::change, Approvers, Approvers),
    ];
    routes.extend(pages::routes());
    routes
}

pub fn router(app: Arc<App>, guard: Guard) -> Router {
    let styles = [kriterion_web::STYLESHEET, include_str!("../assets/workbench.css")].concat();
    let script = include_str!("../assets/workbench.js");
    let add = |router: Router<Arc<App>>, route: Route| {
        let respond = move |State(app), Extension(caller), request: Request| answer(app, caller, request, route);
        router.route(route.path, get(respond).post(respond).layer(DefaultBodyLimit::max(route.max_bytes)))
    };
    table()
        .into_iter()
        .fold(Router::new(), add)
        .route(STYLES, get(([(header::CONTENT_TYPE, "text/css; charset=utf-8")], styles)))
        .route(SCRIPT, get(([(header::CONTENT_TYPE, "text/javascript; charset=utf-8")], script)))
        .fallback(async || Failure::missing("page"))
        .layer(axum::middleware::from_fn_with_state(Arc::new(guard), protect))
        .with_state(app)
}

async fn answer(app: Arc<App>, caller: Caller, request: Request, route: Route) -> Response {
    let answered = try_to_answer(app.clone(), caller.clone(), request, route).await;
    answered.unwrap_or_else(|failure| failure.respond(&app, &caller))
}

async fn try_to_answer(app: Arc<App>, caller: Caller, request: Request, route: Route) -> Result<Response, Failure> {
    caller.require(if request.method() == Method::POST { route.post } else { route.get })?;
    let page_request = PageRequest::read(request, caller, route.max_bytes).await?;
    // Pages read files and compute, so they run off the thread that takes requests.
    let work = move || {
        let answer = app.submissions.once(&page_request, || (route.handler)(&app, &page_request));
        answer.map(|reply| reply.respond(&app, &page_request))
    };
    tokio::task::spawn_blocking(work).await.map_err(|_| Failure::crashed())?
}
