import type { Checks, Way } from './checks';
import type { ProjectFiles } from './project-files';

/**
 * Surefire fetches its provider only when it has test classes to run, so `dependency:go-offline` misses it. This
 * takes the way of a real run and asks for a method that no class has.
 */
const MAVEN_FETCH =
  "-B -q test '-Dtest=*#fetchOnly' -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false -Dmaven.test.failure.ignore=true -Dmaven.compiler.failOnError=false";
/** Gradle fetches what tests need at run time only when their task is about to run. This does that and skips it. */
const GRADLE_FETCH = 'allprojects { tasks.withType(Test) { onlyIf { it.classpath.files; it.allJvmArgs; false } } }';

const withMaven = (mvn: string): Way => ({ setup: `${mvn} ${MAVEN_FETCH}`, test: `${mvn} -B -o test` });
const withGradle = (gradle: string): Way => ({
  setup: `echo '${GRADLE_FETCH}' > /tmp/fetch.gradle && ${gradle} --no-daemon -q -I /tmp/fetch.gradle test`,
  test: `${gradle} --no-daemon --offline test`,
});

const TEST = /(?:^|\/)(?:src\/\w*[tT]est|tests?)\/.*\.(?:java|kt|groovy|scala)$/;

/** A project that has the files of both Maven and Gradle has one suite, and its wrapper tells which to try first. */
export function jvm({ has, paths }: ProjectFiles): Checks | undefined {
  if (!paths.some((path) => TEST.test(path))) return undefined;
  const hasGradle = ['build', 'settings'].some((name) => has(`${name}.gradle`) || has(`${name}.gradle.kts`));
  const waysOf = (name: string, program: string, wayWith: (program: string) => Way): Checks[] =>
    [...(has(`${program}w`) ? [`./${program}w`] : []), program].map((each) => ({ name, ...wayWith(each) }));
  const maven = has('pom.xml') ? waysOf('maven', 'mvn', withMaven) : [];
  const gradle = hasGradle ? waysOf('gradle', 'gradle', withGradle) : [];
  const [first, ...otherwise] = has('gradlew') && !has('mvnw') ? [...gradle, ...maven] : [...maven, ...gradle];
  return first && { ...first, otherwise };
}
