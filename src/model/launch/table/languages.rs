//! Other languages' runtimes and build tools.

use crate::model::launch::launcher::Role::*;
use crate::model::launch::launcher::{Family, Flags, Launcher, Target};

// https://docs.oracle.com/en/java/javase/17/docs/specs/man/java.html
const JAVA_FLAGS: Flags = &[
    (File, &["-jar"]),
    (Code, &["-m", "--module"]),
    (Redirect, &["-cp", "-classpath", "--class-path", "-p", "--module-path"]),
    (Value, &["--add-modules", "--add-opens", "--add-exports", "--add-reads", "--enable-native-access", "--source"]),
];
pub static JAVA: Launcher = Launcher::new("java", Target::Arguments, &[JAVA_FLAGS]);

// https://learn.microsoft.com/dotnet/core/tools/dotnet-run
const DOTNET_FLAGS: Flags = &[
    (Input, &["--project", "--file"]),
    (Value, &["-c", "--configuration", "-f", "--framework", "-lp", "--launch-profile", "-v", "--verbosity", "-r"]),
];
static DOTNET_RUN: Launcher = Launcher::new("dotnet run", Target::Arguments, &[DOTNET_FLAGS]);
pub static DOTNET: Launcher = Launcher::new("dotnet", Target::FileOrCommand, &[]).with(&[("run", &DOTNET_RUN)]);

// https://www.php.net/manual/en/features.commandline.options.php
pub static PHP: Launcher =
    Launcher::new("php", Target::File, &[&[(File, &["-f"]), (Code, &["-r"]), (Value, &["-d", "-c", "-S", "-t"])]])
        .of(Family::Interpreter);

// `ruby --help`
const RUBY_FLAGS: Flags = &[(Code, &["-e", "-S"]), (Directory, &["-C"]), (Value, &["-r", "-I", "-E", "--enable"])];
pub static RUBY: Launcher = Launcher::new("ruby", Target::File, &[RUBY_FLAGS]).of(Family::Interpreter);

// https://pkg.go.dev/cmd/go
pub static GO: Launcher =
    Launcher::new("go", Target::Arguments, &[&[(Directory, &["-C"]), (Value, &["-mod", "-tags", "-ldflags"])]])
        .with(&[("run", &GO)]);

// https://doc.rust-lang.org/cargo/commands/cargo-run.html
const CARGO_FLAGS: Flags = &[
    (Input, &["--manifest-path"]),
    (Value, &["-p", "--package", "--bin", "--example", "-F", "--features", "--profile"]),
];
pub static CARGO: Launcher = Launcher::new("cargo", Target::Arguments, &[CARGO_FLAGS]).with(&[("run", &CARGO)]);

pub static PROJECT_TOOL: Launcher =
    Launcher::new("project tool", Target::FileOrCommand, &[&[(Directory, &["-C", "--directory"])]])
        .with(&[("run", &PROJECT_TOOL), ("exec", &PROJECT_TOOL)]);
