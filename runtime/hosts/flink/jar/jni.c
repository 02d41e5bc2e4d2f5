/* The native methods of Session.java. Only this file needs a JDK's headers. */
#include <jni.h>
#include <stdio.h>
#include <string.h>

#include "bridge.h"

extern const df_program *const df_job_program;

/* The linker sends failed assertions and `abort` here. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
_Noreturn void __wrap___assert_fail(const char *condition, const char *file, unsigned line, const char *function) {
    char message[512];
    snprintf(message, sizeof message, "a bug: `%s` does not hold in %s, at %s:%u", condition, function, file, line);
    df_flink_escape(DF_BAD_DATA, message);
}

_Noreturn void __wrap_abort(void) { df_flink_escape(DF_BAD_DATA, "`abort` was called"); }
/* NOLINTEND(bugprone-reserved-identifier) */

/* NULL if an exception is pending. */
static jbyteArray to_java(JNIEnv *java, const char *bytes, size_t size) {
    jbyteArray array = (*java)->NewByteArray(java, (jsize)size);
    if (array) (*java)->SetByteArrayRegion(java, array, 0, (jsize)size, (const jbyte *)bytes);
    return array;
}

static void throw_failure(JNIEnv *java, jclass class, const df_status *status) {
    const char *text = status->message ? status->message : "out of memory";
    jmethodID fail = (*java)->GetStaticMethodID(java, class, "fail", "(I[B)V");
    jbyteArray message = fail ? to_java(java, text, strlen(text)) : NULL;
    if (message) (*java)->CallStaticVoidMethod(java, class, fail, (jint)status->code, message);
}

static df_flink_session *session_at(jlong address) {
    return (df_flink_session *)address; /* NOLINT(performance-no-int-to-ptr) */
}

JNIEXPORT jlong JNICALL Java_dflow_flink_Session_create(JNIEnv *java, jclass class) {
    df_flink_session *session = df_flink_session_new(df_job_program);
    if (!session) throw_failure(java, class, &(df_status){DF_OUTSIDE, NULL});
    return (jlong)session;
}

JNIEXPORT void JNICALL Java_dflow_flink_Session_free(JNIEnv *java, jclass class, jlong session) {
    (void)java, (void)class;
    df_flink_session_free(session_at(session));
}

JNIEXPORT jbyteArray JNICALL Java_dflow_flink_Session_call(JNIEnv *java, jclass class, jlong session, jint call,
                                                           jlong number, jbyteArray array) {
    jbyte *bytes = array ? (*java)->GetByteArrayElements(java, array, NULL) : NULL;
    if (array && !bytes) return NULL;
    df_status status = {0};
    df_str given = {(const char *)bytes, array ? (size_t)(*java)->GetArrayLength(java, array) : 0};
    const df_buffer *reply = df_flink_session_call(session_at(session), (df_flink_call)call, number, given, &status);
    if (array) (*java)->ReleaseByteArrayElements(java, array, bytes, JNI_ABORT);
    if (status.code == DF_OK) return reply ? to_java(java, reply->data, reply->size) : NULL;
    throw_failure(java, class, &status);
    df_status_clear(&status);
    return NULL;
}
