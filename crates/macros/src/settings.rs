//! Writes what follows from a declaration of settings.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Expr;

use crate::declaration::{Declaration, Listing, Setter, Setting};

pub(crate) fn expand(it: &Declaration<'_>) -> TokenStream {
    let (name, (parameters, arguments, bounds)) = (it.name, it.generics.split_for_impl());
    let setters = it.settings.iter().filter_map(|setting| setter(it, setting));
    let (constructor, check, by_name) = (constructor(it), check(it), by_name(it));
    quote! {
        #constructor

        impl #parameters #name #arguments #bounds {
            #(#setters)*
            #check
        }

        #by_name
    }
}

/// `new`, and `Default` if that takes no argument. Type parameters that have defaults take them.
fn constructor(it: &Declaration<'_>) -> TokenStream {
    let name = it.name;
    let open = it.generics.type_params().filter(|parameter| parameter.default.is_none());
    let open = Vec::from_iter(open.map(|parameter| &parameter.ident));
    let (given, others): (Vec<_>, Vec<_>) =
        it.settings.iter().partition(|setting| setting.is_given);
    let argument = |Setting { name, ty, setter, .. }: &Setting<'_>| match setter {
        Setter::Into => (quote!(#name: impl Into<#ty>), quote!(#name: #name.into())),
        _ => (quote!(#name: #ty), quote!(#name)),
    };
    let (arguments, taken): (Vec<_>, Vec<_>) = given.iter().map(|it| argument(it)).unzip();
    let described = given.iter().filter(|it| !it.docs.is_empty());
    let described = described.map(|it| format!("\n- `{}`: {}", it.name, it.about()));
    let defaults = others.iter().map(|Setting { name, default, .. }| match default {
        Some(default) => quote!(#name: #default),
        None => quote!(#name: Default::default()),
    });
    let default = given.is_empty().then(|| {
        quote! {
            impl<#(#open),*> Default for #name<#(#open),*> {
                fn default() -> Self {
                    Self::new()
                }
            }
        }
    });
    quote! {
        impl<#(#open),*> #name<#(#open),*> {
            /// The default settings.
            #(#[doc = #described])*
            #[must_use]
            pub fn new(#(#arguments),*) -> Self {
                Self { #(#taken,)* #(#defaults,)* }
            }
        }

        #default
    }
}

fn setter(it: &Declaration<'_>, setting: &Setting<'_>) -> Option<TokenStream> {
    let Setting { name, ty, docs, .. } = setting;
    let method = match (setting.setter, setting.optional()) {
        _ if setting.is_given => return None,
        (Setter::Absent, _) => return None,
        _ if it.is_generic(setting) => retyping_setter(it, setting),
        (Setter::Into, Some(inner)) => {
            assigning(setting, quote!(impl Into<#inner>), quote!(Some(#name.into())))
        }
        (Setter::Into, None) | (Setter::Plain, Some(_)) => {
            assigning(setting, quote!(impl Into<#ty>), quote!(#name.into()))
        }
        (Setter::Plain, None) => assigning(setting, quote!(#ty), quote!(#name)),
    };
    let facts = facts(setting);
    Some(quote! {
        #(#docs)*
        #[doc = ""]
        #[doc = #facts]
        #[must_use]
        #method
    })
}

fn assigning(setting: &Setting<'_>, taken: TokenStream, value: TokenStream) -> TokenStream {
    let name = setting.name;
    quote! {
        pub fn #name(mut self, #name: #taken) -> Self {
            self.#name = #value;
            self
        }
    }
}

/// The setter of a part that may be of any type, such as a kernel.
fn retyping_setter(it: &Declaration<'_>, setting: &Setting<'_>) -> TokenStream {
    let (owner, name) = (it.name, setting.name);
    let replaced = setting.ty.to_token_stream().to_string();
    let arguments = it.generics.type_params().map(|parameter| match &parameter.ident {
        own if *own == replaced => quote!(Other),
        own => quote!(#own),
    });
    let kept = it.settings.iter().map(|other| other.name).filter(|other| *other != name);
    quote! {
        pub fn #name<Other>(self, #name: Other) -> #owner<#(#arguments),*> {
            #owner { #name, #(#kept: self.#kept,)* }
        }
    }
}

/// What the attributes add to a setter's documentation.
fn facts(setting: &Setting<'_>) -> String {
    let code = |code: &Expr| code.to_token_stream().to_string().replace(" :: ", "::");
    let default = setting.default.as_ref().map(|it| format!("Default: `{}`.", code(it)));
    let none = setting.optional().map(|_| "Default: `None`.".to_owned());
    let domain = setting.domain.as_ref().map(|it| format!("Domain: `{}`.", code(it)));
    let renamed = setting.sklearn.as_ref().filter(|other| setting.name != other);
    let sklearn = renamed.map(|name| format!("scikit-learn calls it `{name}`."));
    Vec::from_iter([default.or(none), domain, sklearn].into_iter().flatten()).join(" ")
}

/// A part of any type has no such method, and checks itself when it is used.
fn check(it: &Declaration<'_>) -> TokenStream {
    let checks = it.settings.iter().filter_map(|setting| {
        let (name, text) = (setting.name, setting.name.to_string());
        match &setting.domain {
            Some(domain) => {
                Some(quote!(learnable_core::setting::Domain::#domain.check(#text, &self.#name)?;))
            }
            None => (setting.listing == Listing::Flattened && !it.is_generic(setting))
                .then(|| quote!(self.#name.check_domains()?;)),
        }
    });
    quote! {
        /// Checks each setting against its domain, as a fit does first.
        ///
        /// # Errors
        /// If one lies outside it.
        pub fn check_domains(&self) -> learnable_core::Result<()> {
            #(#checks)*
            Ok(())
        }
    }
}

/// The trait `Settings`.
fn by_name(it: &Declaration<'_>) -> TokenStream {
    let module = quote!(learnable_core::setting);
    let listed = || it.settings.iter().filter(|setting| setting.listing != Listing::Absent);
    let descriptions = listed().map(|setting| {
        let (name, text, about) = (setting.name, setting.name.to_string(), setting.about());
        if setting.listing == Listing::Flattened {
            return quote!(all.extend(#module::Settings::settings(&self.#name)););
        }
        let domain = optional(setting.domain.as_ref().map(|it| quote!(#module::Domain::#it)));
        let search = optional(setting.search.as_ref().map(|it| quote!(#module::searched(#it))));
        let sklearn = optional(setting.sklearn.as_ref().map(|it| quote!(#it)));
        quote!(all.push(#module::Setting::new(#text, #about, &self.#name, #domain, #search, #sklearn));)
    });
    let assignments = listed().map(|Setting { name, listing, .. }| match listing {
        Listing::Flattened => quote!(#module::Settings::assign(&mut self.#name, name, value)),
        _ => {
            let text = name.to_string();
            quote!((name == #text && #module::assign(&mut self.#name, value)))
        }
    });

    let mut generics = it.generics.clone();
    for Setting { ty, .. } in listed().filter(|setting| it.is_generic(setting)) {
        generics.make_where_clause().predicates.push(syn::parse_quote!(#ty: #module::Settings));
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let (name, classes) = (it.name, &it.sklearn_classes);
    quote! {
        impl #parameters #module::Settings for #name #arguments #bounds {
            fn settings(&self) -> Vec<#module::Setting> {
                #[allow(unused_mut)]
                let mut all = Vec::new();
                #(#descriptions)*
                all
            }

            fn sklearn_classes(&self) -> &'static [&'static str] {
                &[#(#classes),*]
            }

            #[allow(unused_variables)]
            fn assign(&mut self, name: &str, value: &#module::Value) -> bool {
                false #(|| #assignments)*
            }
        }
    }
}

fn optional(value: Option<TokenStream>) -> TokenStream {
    value.map_or(quote!(None), |value| quote!(Some(#value)))
}
