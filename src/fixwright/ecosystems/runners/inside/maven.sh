# Maven reads MAVEN_ARGS from 3.9 on, and takes Java's properties for its own.
case " ${MAVEN_ARGS-} " in
  *" --fail-at-end "*) ;;
  *)
    export MAVEN_ARGS="${MAVEN_ARGS-} --fail-at-end"
    export MAVEN_OPTS="${MAVEN_OPTS-} -Dsurefire.skipAfterFailureCount=0 -DtrimStackTrace=false"
    ;;
esac
MAVEN_OPTS=${MAVEN_OPTS-}
MAVEN_OPTS=${MAVEN_OPTS% -Dfixwright.only *}
if [ -e "$FIXWRIGHT_HOOKS/only/${FIXWRIGHT_COMMAND%%.*}.maven" ]; then
  MAVEN_OPTS="$MAVEN_OPTS -Dfixwright.only $(cat "$FIXWRIGHT_HOOKS/only/${FIXWRIGHT_COMMAND%%.*}.maven")"
fi
