export const NO_TESTS =
  'Found no tests at the top of the repository, for JavaScript, Python, Go, Rust, Maven, Gradle, Ruby, PHP, dotnet, CMake or make. Give their command with --test.';
