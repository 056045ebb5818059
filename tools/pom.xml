<?xml version="1.0" encoding="UTF-8"?>
<!-- Fetches the programs that generate Java into .tools/java, for buf.gen.yaml. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.simmux</groupId>
  <artifactId>generators</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>com.google.protobuf</groupId>
      <artifactId>protoc</artifactId>
      <version>4.37.1</version>
      <type>exe</type>
      <classifier>${platform}</classifier>
    </dependency>
    <dependency>
      <groupId>io.grpc</groupId>
      <artifactId>protoc-gen-grpc-java</artifactId>
      <version>1.86.0</version>
      <type>exe</type>
      <classifier>${platform}</classifier>
    </dependency>
  </dependencies>

  <build>
    <defaultGoal>dependency:copy-dependencies</defaultGoal>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
        <configuration>
          <outputDirectory>../.tools/java</outputDirectory>
          <overWriteReleases>true</overWriteReleases>
          <stripClassifier>true</stripClassifier>
          <stripVersion>true</stripVersion>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
