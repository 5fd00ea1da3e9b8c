const TEST_FOLDER =
  /(?:^|[/._-])(?:tests?|specs?|testing|testdata|e2e|cypress|fixtures?|mocks?|benches|testutils?)_{0,2}\//i;
const TEST_FILE =
  /(?:^|[/._-])(?:tests?|spec|unittest|conftest|cy|e2e|mock|fake)[._-][^/]{0,200}$|(?:Tests?|Spec|[a-z\d]IT)(?:\.\w+$|\/)|(?:^|\/)(?:Test|Mock|Fake)[A-Z]\w{0,200}\.\w+$|\.bats$/;

/** Tests, and the fixtures and doubles that serve them. */
export const isTestPath = (path: string): boolean => TEST_FOLDER.test(path) || TEST_FILE.test(path);
