#include "dxilkit/validate.h"
#include "batch/batch.h"
#include "json.h"

#include <errno.h>
#include <string.h>

typedef struct Session {
  dxk_validate_options options;
  bool json, quiet;
  size_t valid, failed, skipped;
  int status;
} Session;

static dxk_result validate(void *user, dxk_bytes content) {
  dxk_validate_options options = ((const Session *)user)->options;
  if (options.scope == DXK_VALIDATE_CONTAINER && content.size >= 4 &&
      memcmp(content.data, "BC\xC0\xDE", 4) == 0)
    options.scope = DXK_VALIDATE_MODULE;
  return dxk_validate(content, &options);
}

static json_t *json_finding(const dxk_message *message) {
  static const char *const severities[] = {"note", "warning", "error"};
  return json_pack("{ss ss so so so}", "severity", severities[message->severity], "rule", message->rule,
                   "place", cli_json_text(message->place), "message", cli_json_text(message->text),
                   "instruction", cli_json_text(message->excerpt));
}

static void print_json(Session *session, const char *path, const char *verdict, const dxk_result *result) {
  json_t *findings = json_array();
  bool whole = true;
  for (size_t index = 0; index < result->message_count; index++)
    whole &= json_array_append_new(findings, json_finding(&result->messages[index])) == 0;
  json_t *file =
      json_pack("{so ss so}", "path", cli_json_text(path), "status", verdict, "findings", findings);
  fputs(session->valid + session->failed ? ",\n  " : "\n  ", stdout);
  if (!whole || json_dumpf(file, stdout, JSON_ENSURE_ASCII) != 0)
    session->status = cli_error("cannot write the findings on %s", path);
  json_decref(file);
}

static void print_text(const Session *session, const char *path, const char *verdict,
                       const dxk_result *result) {
  if (result->message_count) {
    fflush(stdout);
    cli_report(path, result);
    fflush(stderr);
  }
  if (session->quiet && result->status == DXK_OK)
    return;
  cli_print_escaped(stdout, path, strlen(path));
  printf(": %s\n", verdict);
}

static void report(void *user, const BatchItem *item) {
  Session *session = user;
  if (item->skipped) {
    session->skipped++;
    return;
  }
  dxk_result result = item->result;
  dxk_message failure = {DXK_ERROR, "", "", "", "", 0, 0};
  if (item->error) {
    failure.text =
        item->error == EFBIG ? "the file is over the limit on the size of an input" : strerror(item->error);
    result = (dxk_result){
        .status = item->error == EFBIG ? DXK_LIMIT : DXK_MISUSE, .messages = &failure, .message_count = 1};
  }
  const char *verdict = result.status == DXK_OK       ? "valid"
                        : result.status == DXK_MISUSE ? "unreadable"
                                                      : dxk_status_name(result.status);
  if (session->json)
    print_json(session, item->path, verdict, &result);
  else
    print_text(session, item->path, verdict, &result);
  *(result.status == DXK_OK ? &session->valid : &session->failed) += 1;
  if (cli_exit_status(result.status) > session->status)
    session->status = cli_exit_status(result.status);
}

static int summarise(const Session *session, size_t count) {
  if (session->json)
    printf("\n], \"valid\": %zu, \"failed\": %zu, \"skipped\": %zu}\n", session->valid, session->failed,
           session->skipped);
  else if (count > 1 && !session->quiet)
    printf(session->skipped ? "%zu valid, %zu failed, %zu skipped as not containers\n"
                            : "%zu valid, %zu failed\n",
           session->valid, session->failed, session->skipped);
  if (fflush(stdout) != 0 || ferror(stdout))
    return cli_error("cannot write to standard output");
  return session->valid + session->failed ? session->status : cli_error("found no containers to validate");
}

static int run(const Arguments *arguments) {
  Session session = {.options.strict = cli_switch(arguments, "strict"),
                     .options.scope = cli_switch(arguments, "root-signature") ? DXK_VALIDATE_ROOT_SIGNATURE
                                                                              : DXK_VALIDATE_CONTAINER,
                     .json = cli_switch(arguments, "json"),
                     .quiet = cli_switch(arguments, "quiet")};
  uint64_t threads = 0;
  if (!cli_number(arguments, "jobs", 1, 1024, &threads))
    return EXIT_USAGE;
  setvbuf(stderr, nullptr, _IOFBF, BUFSIZ);
  Batch batch = {};
  for (int index = 0; index < arguments->operand_count; index++)
    if (!batch_add(&batch, arguments->operands[index])) {
      batch_free(&batch);
      return cli_error("out of memory");
    }
  if (session.json)
    fputs("{\"files\": [", stdout);
  batch_run(&batch, &(BatchJob){validate, report, &session, (unsigned)threads});
  batch_free(&batch);
  return summarise(&session, batch.count);
}

static const Option options[] = {
    {"strict", 0, nullptr, "treat warnings, and a missing digest, as errors"},
    {"json", 0, nullptr, "print verdicts and findings as JSON"},
    {"quiet", 'q', nullptr, "list only the files that fail"},
    {"jobs", 'j', "N", "use N threads instead of one for each core"},
    {"root-signature", 0, nullptr, "check only the root signature, against the shader if there is one"},
    {0}};

const Command command_validate = {
    .name = "validate",
    .operands = "PATH...",
    .summary = "Check containers, or folders of them, by the rules of DXIL",
    .details =
        "A file may also be a root signature's container or bare DXIL bitcode. In a folder and below, files\n"
        "that neither start nor are named like a container (.dxil, .cso, .dxo, .dxbc) are skipped.",
    .fewest_operands = 1,
    .most_operands = -1,
    .options = options,
    .run = run};
