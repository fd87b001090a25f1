//! Tags, whose names are unique in any letter case.

use belfry_domain::id::TagId;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Db, Result, Slice, Tx};

record! {
    #[derive(Serialize, JsonSchema)]
    pub struct Tag {
        pub id: TagId,
        pub name: String,
        pub color: String,
    }
}

impl Db {
    pub async fn tags(&mut self, slice: Slice) -> Result<Vec<Tag>> {
        let sql = "SELECT id, name, color FROM tags WHERE id > $1 ORDER BY id LIMIT $2";
        self.all(sql, params![slice.above(), slice.limit]).await
    }

    pub async fn unused_tags(&mut self) -> Result<Vec<Tag>> {
        let sql = "SELECT id, name, color FROM tags
                   WHERE NOT EXISTS (SELECT 1 FROM monitor_tags WHERE tag_id = id)";
        self.all(sql, params![]).await
    }

    pub async fn tag(&mut self, id: TagId) -> Result<Option<Tag>> {
        self.find("tags", "id", id).await
    }

    pub async fn tag_named(&mut self, name: &str) -> Result<Option<Tag>> {
        self.find("tags", "name_key", name.to_lowercase()).await
    }
}

impl Tx {
    pub async fn add_tag(&mut self, name: &str, color: &str) -> Result<Tag> {
        let sql = "INSERT INTO tags (name, name_key, color) VALUES ($1, $2, $3)
                   RETURNING id, name, color";
        self.one(sql, params![name, name.to_lowercase(), color]).await
    }

    pub async fn update_tag(&mut self, tag: &Tag) -> Result<()> {
        let sql = "UPDATE tags SET name = $2, name_key = $3, color = $4 WHERE id = $1";
        let key = tag.name.to_lowercase();
        self.execute(sql, params![tag.id, tag.name, key, tag.color]).await.map(drop)
    }

    pub async fn delete_tags(&mut self, ids: &[TagId]) -> Result<()> {
        self.delete("tags", ids).await
    }
}
