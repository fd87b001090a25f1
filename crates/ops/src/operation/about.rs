//! An operation's line of metadata: its name, who may call it, and which doors lead to it.

use belfry_domain::access::Role;
use belfry_domain::word_enum;

#[derive(Debug, Clone, Copy)]
pub struct About {
    /// Also its MCP tool's name and its OpenAPI operation id.
    pub name: &'static str,
    pub role: Role,
    pub route: Option<Route>,
    pub tool: Option<Tool>,
}

/// Each `{field}` of the path, and each query parameter, fills the input field of that name. An
/// operation whose output is `()` answers 204.
#[derive(Debug, Clone, Copy)]
pub struct Route {
    pub method: Method,
    /// Under /api/v1.
    pub path: &'static str,
    pub body: Body,
    /// Answers 201.
    pub creates: bool,
}

word_enum! {
    pub enum Method {
        Get = "GET",
        Post = "POST",
        Put = "PUT",
        Patch = "PATCH",
        Delete = "DELETE",
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Body {
    None,
    /// A JSON object of the input's fields.
    Fields,
    /// The JSON of this one field.
    Field(&'static str),
    /// The text of this one field.
    Text(&'static str),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    Plain,
    /// It replaces what was there.
    Overwrites,
}

impl About {
    pub const fn viewer(name: &'static str) -> Self {
        Self { name, role: Role::Viewer, route: None, tool: None }
    }

    pub const fn editor(name: &'static str) -> Self {
        Self { role: Role::Editor, ..Self::viewer(name) }
    }

    pub const fn admin(name: &'static str) -> Self {
        Self { role: Role::Admin, ..Self::viewer(name) }
    }

    pub const fn get(self, path: &'static str) -> Self {
        self.at(Method::Get, path, Body::None, false)
    }

    pub const fn post(self, path: &'static str) -> Self {
        self.at(Method::Post, path, Body::Fields, false)
    }

    /// A POST that answers 201.
    pub const fn create(self, path: &'static str) -> Self {
        self.at(Method::Post, path, Body::Fields, true)
    }

    pub const fn put(self, path: &'static str) -> Self {
        self.at(Method::Put, path, Body::Fields, false)
    }

    pub const fn patch(self, path: &'static str) -> Self {
        self.at(Method::Patch, path, Body::Fields, false)
    }

    pub const fn delete(self, path: &'static str) -> Self {
        self.at(Method::Delete, path, Body::None, false)
    }

    pub const fn body(self, body: Body) -> Self {
        let route = self.route.expect("a body belongs to a route");
        self.at(route.method, route.path, body, route.creates)
    }

    /// Offers it over MCP.
    pub const fn tool(self) -> Self {
        Self { tool: Some(Tool::Plain), ..self }
    }

    pub const fn overwriting_tool(self) -> Self {
        Self { tool: Some(Tool::Overwrites), ..self }
    }

    const fn at(self, method: Method, path: &'static str, body: Body, creates: bool) -> Self {
        Self { route: Some(Route { method, path, body, creates }), ..self }
    }
}
