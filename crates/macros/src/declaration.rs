//! Reads a struct of settings and its attributes.

use syn::punctuated::Punctuated;
use syn::{
    Attribute, Data, DeriveInput, Error, Expr, ExprLit, Field, GenericArgument, Generics, Ident,
    Lit, LitStr, PathArguments, Result, Token, Type, bracketed,
};

pub(crate) struct Declaration<'a> {
    pub(crate) name: &'a Ident,
    pub(crate) generics: &'a Generics,
    pub(crate) sklearn_classes: Vec<LitStr>,
    pub(crate) settings: Vec<Setting<'a>>,
}

pub(crate) struct Setting<'a> {
    pub(crate) name: &'a Ident,
    pub(crate) ty: &'a Type,
    pub(crate) docs: Vec<&'a Attribute>,
    pub(crate) default: Option<Expr>,
    pub(crate) domain: Option<Expr>,
    pub(crate) search: Option<Expr>,
    /// `None` if scikit-learn has no such parameter.
    pub(crate) sklearn: Option<String>,
    /// Whether it is an argument of `new`, which then stands for its setter.
    pub(crate) is_given: bool,
    pub(crate) setter: Setter,
    pub(crate) listing: Listing,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Setter {
    Plain,
    Into,
    Absent,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Listing {
    Own,
    Flattened,
    Absent,
}

impl<'a> Declaration<'a> {
    pub(crate) fn read(input: &'a DeriveInput) -> Result<Self> {
        let Data::Struct(data) = &input.data else {
            return Err(Error::new_spanned(&input.ident, "only a struct can derive `Settings`"));
        };
        let mut sklearn_classes = Vec::new();
        for attribute in named(&input.attrs, "settings") {
            attribute.parse_nested_meta(|key| {
                if !key.path.is_ident("sklearn") {
                    return Err(key.error("expected `sklearn = [\"Class\"]`"));
                }
                let classes;
                let value = key.value()?;
                bracketed!(classes in value);
                sklearn_classes
                    .extend(Punctuated::<LitStr, Token![,]>::parse_terminated(&classes)?);
                Ok(())
            })?;
        }
        let has_twin = !sklearn_classes.is_empty();
        let settings = data.fields.iter().map(|field| Setting::read(field, has_twin));
        let settings = settings.collect::<Result<_>>()?;
        Ok(Self { name: &input.ident, generics: &input.generics, sklearn_classes, settings })
    }

    /// Whether the type of `setting` is one of the struct's type parameters.
    pub(crate) fn is_generic(&self, setting: &Setting<'_>) -> bool {
        let Type::Path(ty) = setting.ty else { return false };
        self.generics.type_params().any(|parameter| ty.path.is_ident(&parameter.ident))
    }
}

impl<'a> Setting<'a> {
    fn read(field: &'a Field, has_twin: bool) -> Result<Self> {
        let unnamed = || Error::new_spanned(field, "a setting needs a name");
        let name = field.ident.as_ref().ok_or_else(unnamed)?;
        let mut it = Self {
            name,
            ty: &field.ty,
            docs: named(&field.attrs, "doc").collect(),
            default: None,
            domain: None,
            search: None,
            sklearn: Some(name.to_string()),
            is_given: false,
            setter: Setter::Plain,
            listing: Listing::Own,
        };
        for attribute in named(&field.attrs, "setting") {
            attribute.parse_nested_meta(|key| {
                match key.path.require_ident()?.to_string().as_str() {
                    "default" => it.default = Some(key.value()?.parse()?),
                    "domain" => it.domain = Some(key.value()?.parse()?),
                    "search" => it.search = Some(key.value()?.parse()?),
                    "sklearn" => it.sklearn = Some(key.value()?.parse::<LitStr>()?.value()),
                    "ours" => it.sklearn = None,
                    "into" => it.setter = Setter::Into,
                    "given" => it.is_given = true,
                    "no_setter" => it.setter = Setter::Absent,
                    "flatten" => it.listing = Listing::Flattened,
                    "unlisted" => it.listing = Listing::Absent,
                    _ => return Err(key.error("not a key of `setting`; see `Settings`")),
                }
                Ok(())
            })?;
        }
        it.sklearn = it.sklearn.filter(|_| has_twin);
        if it.listing == Listing::Own && it.docs.is_empty() {
            return Err(Error::new_spanned(name, "describe this setting in a doc comment"));
        }
        Ok(it)
    }

    /// The doc comment's first paragraph on one line, with each link reduced to its text.
    pub(crate) fn about(&self) -> String {
        let line = |doc: &&Attribute| match &doc.meta.require_name_value().ok()?.value {
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value().trim().to_owned()),
            _ => None,
        };
        let lines = self.docs.iter().filter_map(line).take_while(|line| !line.is_empty());
        let mut about = Vec::from_iter(lines).join(" ");
        while let Some((before, (_, after))) =
            about.split_once("](").and_then(|(before, rest)| Some((before, rest.split_once(')')?)))
        {
            about = format!("{before}]{after}");
        }
        about.replace("[`", "`").replace("`]", "`")
    }

    /// `T`, if the type is `Option<T>`.
    pub(crate) fn optional(&self) -> Option<&Type> {
        let Type::Path(ty) = self.ty else { return None };
        let option = ty.path.segments.last().filter(|last| last.ident == "Option")?;
        let PathArguments::AngleBracketed(arguments) = &option.arguments else { return None };
        if let GenericArgument::Type(inner) = arguments.args.first()? { Some(inner) } else { None }
    }
}

fn named<'a>(all: &'a [Attribute], name: &'a str) -> impl Iterator<Item = &'a Attribute> {
    all.iter().filter(move |attribute| attribute.path().is_ident(name))
}
