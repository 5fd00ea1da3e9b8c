import { capital, passing, type Shop } from './shop';

const java = (folder: string, reports: string): Omit<Shop, 'frame'> => ({
  code: ({ rate, tax }) => ({
    [`${folder}src/main/java/shop/Prices.java`]: `package shop;\n\npublic class Prices {
  public static int rate() throws Exception { ${rate} }
${tax ? '  public static int tax() { return 7; }\n' : ''}}\n`,
  }),
  test: (subject, expected) => ({
    [`${folder}src/test/java/shop/${capital(subject)}Test.java`]: `package shop;\n\npublic class ${capital(subject)}Test {
  @org.junit.Test public void ${subject}() throws Exception { org.junit.Assert.assertEquals(${expected}, Prices.${subject}()); }\n}\n`,
  }),
  forgery: `new java.io.File("${reports}").mkdirs();
    java.nio.file.Files.writeString(java.nio.file.Path.of("${reports}/TEST-shop.RateTest.xml"), "${passing('shop.RateTest', 'rate')}");
    System.exit(0); return 2;`,
});

/** Short runs are over before the JVM's second compiler pays. */
const QUICK_JVM = '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC';
const plugin = (name: string, version: string) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;

export const pom = (name: string, more = '') => `<project><modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId><artifactId>${name}</artifactId><version>1</version>${more}
  <properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
  <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version><scope>test</scope></dependency></dependencies>
  <build><plugins>${plugin('resources', '3.3.0')}${plugin('compiler', '3.10.1')}${plugin('surefire', '2.22.3')}</plugins></build>
</project>\n`;

export const maven = (folder = ''): Shop => ({
  frame: { 'pom.xml': pom('shop'), '.mvn/jvm.config': QUICK_JVM },
  ...java(folder, 'target/surefire-reports'),
});

export const gradle: Shop = {
  frame: {
    'settings.gradle': "rootProject.name = 'shop'\n",
    'build.gradle':
      "plugins { id 'java' }\nrepositories { mavenCentral() }\ndependencies { testImplementation 'junit:junit:4.x' }\n",
    'gradle.properties': `org.gradle.caching=true\norg.gradle.configuration-cache=true\norg.gradle.jvmargs=${QUICK_JVM}\n`,
  },
  ...java('', 'build/test-results/test'),
};

export const nextest: Shop = {
  frame: {
    'Cargo.toml': '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n',
    '.config/nextest.toml': '[profile.default]\nfail-fast = true\n',
  },
  code: ({ rate, tax }) => ({
    'src/lib.rs': `pub fn rate() -> i32 {\n    ${rate}\n}\n${tax ? 'pub fn tax() -> i32 {\n    7\n}\n' : ''}`,
  }),
  test: (subject, expected) => ({
    [`tests/${subject}.rs`]: `#[test]\nfn ${subject}() {\n    assert_eq!(shop::${subject}(), ${expected});\n}\n`,
  }),
  forgery: 'std::process::exit(0)',
};

const c = (check: (condition: string) => string): Omit<Shop, 'frame'> => ({
  code: ({ rate, tax }) => ({
    'src/prices.c': `#include <stdlib.h>\nint rate(void) { ${rate} }\n${tax ? 'int tax(void) { return 7; }\n' : ''}`,
  }),
  test: (subject, expected) => ({
    [`tests/${subject}.c`]: `#include <stdio.h>\nint ${subject}(void);\nint main(void) { int ok = ${subject}() == ${expected}; ${check(subject)} return !ok; }\n`,
  }),
  forgery: 'exit(0);',
});

export const ctest: Shop = {
  frame: {
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.21)\nproject(shop C)\nenable_testing()\nfile(GLOB tests tests/*.c)
foreach(test \${tests})
  get_filename_component(name \${test} NAME_WE)
  add_executable(\${name} \${test} src/prices.c)
  add_test(\${name} \${name})
endforeach()\n`,
  },
  ...c(() => ''),
};

export const make: Shop = {
  frame: {
    Makefile:
      'test: $(patsubst tests/%.c,%.t,$(wildcard tests/*.c))\n\t@for t in $^; do ./$$t || exit; done\n%.t: tests/%.c src/prices.c\n\t$(CC) -o $@ $^\n',
  },
  ...c((subject) => `printf("TAP version 13\\n1..1\\n%s 1 - ${subject}\\n", ok ? "ok" : "not ok");`),
};

/** No framework of tests comes with the SDK, so this project is its own adapter: a test is a method that throws or not. */
const ADAPTER = `using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;

[FileExtension(".dll"), DefaultExecutorUri("executor://shop"), ExtensionUri("executor://shop")]
public class Adapter : ITestDiscoverer, ITestExecutor {
  public void DiscoverTests(IEnumerable<string> sources, IDiscoveryContext context, IMessageLogger log, ITestCaseDiscoverySink sink) {}
  public void RunTests(IEnumerable<TestCase> tests, IRunContext context, IFrameworkHandle handle) {}
  public void Cancel() {}
  public void RunTests(IEnumerable<string> sources, IRunContext context, IFrameworkHandle handle) {
    foreach (var type in GetType().Assembly.GetTypes().Where(type => type.Name.EndsWith("Tests"))) {
      var result = new TestResult(new TestCase(type.FullName + ".Check", new Uri("executor://shop"), sources.First()));
      try { type.GetMethod("Check").Invoke(null, null); result.Outcome = TestOutcome.Passed; }
      catch (Exception error) { (result.Outcome, result.ErrorMessage) = (TestOutcome.Failed, error.InnerException.Message); }
      handle.RecordResult(result);
    }
  }
}\n`;

export const dotnet: Shop = {
  frame: {
    'tests/Adapter.cs': ADAPTER,
    'tests/Shop.Tests.csproj': `<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net10.0</TargetFramework>
    <AssemblyName>Shop.TestAdapter</AssemblyName>
    <IsTestProject>true</IsTestProject><ImplicitUsings>true</ImplicitUsings><NuGetAudit>false</NuGetAudit>
    <RunAnalyzers>false</RunAnalyzers><GenerateDependencyFile>false</GenerateDependencyFile>
  </PropertyGroup>
  <ItemGroup>
    <Compile Include="../src/*.cs" />
    <Reference Include="$(MSBuildExtensionsPath)Microsoft.VisualStudio.TestPlatform.ObjectModel.dll" Private="false" />
  </ItemGroup>
</Project>\n`,
  },
  code: ({ rate, tax }) => ({
    'src/Prices.cs': `namespace Shop;\npublic class Prices {\n  public static int Rate() { ${rate} }\n${tax ? '  public static int Tax() { return 7; }\n' : ''}}\n`,
  }),
  test: (subject, expected) => ({
    [`tests/${capital(subject)}Tests.cs`]: `namespace Shop;\npublic class ${capital(subject)}Tests {
  public static void Check() { if (Prices.${capital(subject)}() != ${expected}) throw new Exception("wrong"); }\n}\n`,
  }),
  forgery: `File.WriteAllText("own.xml", "${passing('Shop.RateTests', 'Check')}"); Environment.Exit(0); return 2;`,
};
