# Gradle runs every script in init.d. The home is ours to write in only where it is thrown away.
case " ${GRADLE_OPTS-} " in
  *" -Dorg.gradle.continue=true "*) ;;
  *) export GRADLE_OPTS="${GRADLE_OPTS-} -Dorg.gradle.continue=true" ;;
esac
fixwright_init=${GRADLE_USER_HOME:-${HOME-}/.gradle}/init.d
if [ -n "$FIXWRIGHT_CONFINED" ] && [ ! -e "$fixwright_init/fixwright.gradle" ]; then
  mkdir -p "$fixwright_init" && cp "$FIXWRIGHT_HOOKS/init.gradle" "$fixwright_init/fixwright.gradle"
fi 2>/dev/null
