//! Tags, by which monitors are labelled and found.

use belfry_domain::Problems;
use belfry_domain::id::TagId;
use belfry_domain::page::is_color;
use belfry_store::Tx;
use belfry_store::tags::Tag;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    About, Command, Cursor, Done, Entry, Error, Found, Limit, List, Operation, Query, Reading,
    Result, Writing,
};

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<ListTags>(),
        Entry::command::<CreateTag>(),
        Entry::query::<GetTag>(),
        Entry::command::<UpdateTag>(),
        Entry::command::<DeleteTag>(),
    ]
}

const DEFAULT_COLOR: &str = "#6b7280";

/// List the tags.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListTags {
    pub limit: Limit,
    pub cursor: Option<Cursor>,
}

impl Operation for ListTags {
    const ABOUT: About = About::viewer("list_tags").get("/tags");
    type Output = List<Tag>;
}

impl Query for ListTags {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Self::Output> {
        let slice = self.limit.after(self.cursor);
        Ok(List::new(cx.db.tags(slice).await?, slice, |tag| tag.id))
    }
}

/// Get one tag.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct GetTag {
    pub id: TagId,
}

impl Operation for GetTag {
    const ABOUT: About = About::viewer("get_tag").get("/tags/{id}");
    type Output = Tag;
}

impl Query for GetTag {
    async fn run(self, cx: &mut Reading<'_>) -> Result<Tag> {
        cx.db.tag(self.id).await?.found("tag", self.id)
    }
}

/// Add a tag.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateTag {
    #[schemars(length(min = 1, max = 50))]
    pub name: String,
    /// As #rrggbb.
    pub color: Option<String>,
}

impl Operation for CreateTag {
    const ABOUT: About = About::editor("create_tag").create("/tags");
    type Output = Tag;
}

impl Command for CreateTag {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<Tag>> {
        let (name, color) = (self.name.trim(), self.color.as_deref().unwrap_or(DEFAULT_COLOR));
        check(&mut cx.tx, None, name, color).await?;
        let tag = cx.tx.add_tag(name, color).await?;
        let id = tag.id;
        Ok(Done::new(tag, format!("added the tag \"{name}\"")).on(id))
    }
}

/// Rename or recolour a tag.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UpdateTag {
    pub id: TagId,
    #[schemars(length(min = 1, max = 50))]
    pub name: Option<String>,
    /// As #rrggbb.
    pub color: Option<String>,
}

impl Operation for UpdateTag {
    const ABOUT: About = About::editor("update_tag").patch("/tags/{id}");
    type Output = Tag;
}

impl Command for UpdateTag {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<Tag>> {
        let Tag { id, name, color } = cx.tx.tag(self.id).await?.found("tag", self.id)?;
        let name = self.name.unwrap_or(name).trim().to_owned();
        let tag = Tag { id, name, color: self.color.unwrap_or(color) };
        check(&mut cx.tx, Some(id), &tag.name, &tag.color).await?;
        cx.tx.update_tag(&tag).await?;
        let summary = format!("changed the tag \"{}\"", tag.name);
        Ok(Done::new(tag, summary).on(id))
    }
}

/// Delete a tag, and take it off its monitors.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct DeleteTag {
    pub id: TagId,
}

impl Operation for DeleteTag {
    const ABOUT: About = About::editor("delete_tag").delete("/tags/{id}");
    type Output = ();
}

impl Command for DeleteTag {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<()>> {
        let tag = cx.tx.tag(self.id).await?.found("tag", self.id)?;
        cx.tx.delete_tags(&[tag.id]).await?;
        Ok(Done::new((), format!("deleted the tag \"{}\"", tag.name)).on(tag.id))
    }
}

async fn check(tx: &mut Tx, id: Option<TagId>, name: &str, color: &str) -> Result<()> {
    Problems::of_text("name", name, 1..=50)?;
    if !is_color(color) {
        return Err(Error::invalid("color", "must be a colour such as #2563eb"));
    }
    match tx.tag_named(name).await? {
        Some(tag) if Some(tag.id) != id => {
            Err(Error::Conflict(format!("there is already a tag named \"{}\"", tag.name)))
        }
        _ => Ok(()),
    }
}
