//! The style sheet, the script and the icon. Links to them carry a digest, so they are cached for good.

use std::sync::LazyLock;

use axum::Router;
use axum::routing::get;
use belfry_net::random;
use belfry_ops::Ops;
use http::header::{CACHE_CONTROL, CONTENT_TYPE};

const STYLE: &str = concat!(
    include_str!("../../assets/base.css"),
    include_str!("../../assets/forms.css"),
    include_str!("../../assets/screens.css"),
);

const FILES: [(&str, &str, &str); 3] = [
    ("/assets/app.css", "text/css; charset=utf-8", STYLE),
    ("/assets/app.js", "text/javascript; charset=utf-8", include_str!("../../assets/app.js")),
    ("/assets/icon.svg", "image/svg+xml", include_str!("../../assets/icon.svg")),
];

pub static VERSION: LazyLock<String> =
    LazyLock::new(|| hex::encode(&random::digest(FILES.map(|(.., text)| text).concat())[..6]));

pub fn routes() -> Router<Ops> {
    FILES.into_iter().fold(Router::new(), |router, (path, media_type, text)| {
        let headers = [(CONTENT_TYPE, media_type), (CACHE_CONTROL, "max-age=31536000, immutable")];
        router.route(path, get(async move || (headers.clone(), text)))
    })
}
