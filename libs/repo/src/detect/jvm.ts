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

/** A project that has the files of both Maven and Gradle has one suite, and its wrapper tells which is in use. */
export function jvm({ has, paths }: ProjectFiles): Checks | undefined {
  if (!paths.some((path) => TEST.test(path))) return undefined;
  const hasGradle = ['build', 'settings'].some((name) => has(`${name}.gradle`) || has(`${name}.gradle.kts`));
  const isMaven = has('pom.xml') && (!hasGradle || has('mvnw') || !has('gradlew'));
  if (!isMaven && !hasGradle) return undefined;
  const [name, program, wayWith] = isMaven ? ['maven', 'mvn', withMaven] : ['gradle', 'gradle', withGradle];
  return has(`${program}w`)
    ? { name, ...wayWith(`./${program}w`), otherwise: [wayWith(program)] }
    : { name, ...wayWith(program) };
}
