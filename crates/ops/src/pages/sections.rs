//! Renaming one section, which keeps its id. A whole layout knows its sections only by name.

use belfry_domain::id::SectionId;
use schemars::JsonSchema;
use serde::Deserialize;

use super::layout;
use crate::{About, Command, Done, Found, Operation, Result, Writing};

#[derive(Debug, Deserialize, JsonSchema)]
pub struct RenameSection {
    pub id: SectionId,
    pub name: String,
}

impl Operation for RenameSection {
    const ABOUT: About = About::editor("rename_section");
    type Output = ();
}

impl Command for RenameSection {
    async fn run(self, cx: &mut Writing<'_>) -> Result<Done<()>> {
        let (page, old) = cx.tx.section(self.id).await?.found("section", self.id)?;
        let name = self.name.trim();
        let mut layout = layout::load(&mut cx.tx, page).await?;
        layout.iter_mut().filter(|it| it.0 == old).for_each(|it| it.0 = name.to_owned());
        layout::check(&layout)?;
        cx.tx.rename_section(self.id, name).await?;
        Ok(Done::new((), format!("renamed a section of page {page} to \"{name}\"")).on(self.id))
    }
}
