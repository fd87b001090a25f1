//! Several requests that share cookies and pass values on.

use belfry_domain::Cause;
use serde_json::{Value, json};

use super::monitor;
use crate::servers::{OK, Scripted, raw, reply};
use crate::{assert_failed, assert_passed, run, run_briefly, with};

async fn shop() -> Scripted {
    Scripted::start(|request| match request.split(' ').nth(1).unwrap() {
        "/form" => reply(200, "Set-Cookie: visit=hush-visit\r\n", "<input value='hush-a &form'>"),
        "/login" => reply(303, "Set-Cookie: id=hush-id\r\nLocation: /home\r\n", ""),
        "/home" => reply(200, "X-Next: 7\r\n", r#"{"token":"hush\"token","line":"a\r\nb"}"#),
        path if path.starts_with("/broken") => reply(500, "", request),
        _ => OK.into(),
    })
    .await
}

fn flow(shop: &Scripted, last: Value) -> Value {
    let extract =
        |name, source, property| json!({ "name": name, "source": source, "property": property });
    let steps = json!([
        { "url": "/form", "extract": [extract("form", "body", "value='(.*?)'"), extract("visit", "cookie", "visit")] },
        {
            "name": "Log in", "url": "/login", "http_method": "POST", "http_body_encoding": "form",
            "http_body": "form={{form}}&user={{basic_auth_user}}&pass={{basic_auth_pass}}",
            "extract": [extract("token", "json", "token"), extract("line", "json", "line"), extract("next", "header", "X-Next")],
        },
        last,
    ]);
    let fields =
        json!({ "steps": steps, "basic_auth_user": "ann", "basic_auth_pass": "hush&pass" });
    with(monitor("http_flow", &shop.url), fields)
}

#[tokio::test]
async fn cookies_and_values_reach_later_steps_escaped_for_where_they_land() {
    let shop = shop().await;
    let last = json!({
        "url": "/orders/{{next}}?t={{token}}", "http_method": "PUT",
        "http_headers": { "X-Visit": "{{visit}}" }, "http_body": r#"{"t":"{{token}}"}"#,
    });
    assert_passed(&run(flow(&shop, last)).await);
    let [_, login, _, order] = &shop.requests()[..] else { panic!("{:?}", shop.requests()) };
    assert!(login.contains("Cookie: visit=hush-visit\r\n"), "{login}");
    assert!(login.ends_with("form=hush-a%20%26form&user=ann&pass=hush%26pass"), "{login}");
    for part in [
        "PUT /orders/7?t=hush%22token ",
        "id=hush-id",
        "X-Visit: hush-visit",
        r#"{"t":"hush\"token"}"#,
    ] {
        assert!(order.contains(part), "{part} is not in {order}");
    }
}

#[tokio::test]
async fn a_failure_names_its_step_and_shows_no_value() {
    let shop = shop().await;
    let wanting = |source, property| json!({ "extract": [{ "name": "a", "source": source, "property": property }] });
    for (last, cause, saying) in [
        (
            json!({ "name": "Pay", "url": "/broken/{{form}}", "http_headers": { "X-Token": "{{token}}" } }),
            Cause::ServerError,
            "Step 3 (Pay): HTTP 500",
        ),
        (
            wanting("header", "X-None"),
            Cause::WrongContent,
            "Step 3 (GET /): Expected header x-none exists",
        ),
        (wanting("cookie", "none"), Cause::WrongContent, "Step 3 (GET /): The reply has no value"),
        (json!({ "http_headers": { "A": "{{line}}" } }), Cause::WrongContent, "line break"),
    ] {
        let check = run(flow(&shop, last)).await;
        assert_failed(&check, cause, saying);
        assert!(!format!("{check:?}").contains("hush"), "{check:#?}");
    }
}

#[tokio::test]
async fn the_step_that_runs_out_of_time_is_named() {
    let silent =
        raw(async |mut stream| tokio::io::copy(&mut stream, &mut tokio::io::sink()).await).await;
    let steps = json!({ "steps": [{ "name": "Slow" }, {}] });
    let check = run_briefly(with(monitor("http_flow", format!("http://{silent}")), steps)).await;
    assert_failed(&check, Cause::ResponseTimeout, "Step 1 (Slow)");
}
