# The Java client.

.PHONY: check-java check-conformance-java example-java bench-java java-classes

JAVA_MVN := mvn --batch-mode --no-transfer-progress -f clients/java
JAVA_TARGET := clients/java/target
JAVA_CLASSPATH = $(JAVA_TARGET)/classes:$(JAVA_TARGET)/test-classes:$$(cat $(JAVA_TARGET)/classpath.txt)
GAMES ?= 10000

java-classes:
	$(JAVA_MVN) --quiet test-compile dependency:build-classpath -Dmdep.outputFile=target/classpath.txt

check-java: binary
	$(JAVA_MVN) spotless:check test
	clients/with-server.sh $(JAVA_MVN) --quiet exec:exec | grep 'match the commitment'
	$(JAVA_MVN) -Pfloor test

check-conformance: check-conformance-java
check-conformance-java: java-classes $(CLIENT_TOOLS)/python.stamp
	$(CONFORM) --driver "java -XX:TieredStopAtLevel=1 -classpath $(JAVA_CLASSPATH) snakepit.ConformanceDriver"

example-java: binary
	@clients/with-server.sh $(JAVA_MVN) --quiet compile exec:exec

bench-java: binary java-classes
	@for way in streams gateway; do \
		clients/with-server.sh java -Xmx256m -classpath "$(JAVA_CLASSPATH)" ManyGames $(GAMES) $$way || exit; \
	done
