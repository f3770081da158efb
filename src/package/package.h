// Derives a container's parts from a module, in the form that its validator version calls for.
//
// Each function appends to `out` and returns context_ok(). They take any model that model_read() gives.
#ifndef DXK_PACKAGE_PACKAGE_H
#define DXK_PACKAGE_PACKAGE_H

#include "container/psv.h"
#include "model/flags.h"

// The content of ISG1, OSG1 or PSG1. Not for libraries. (SFI0 is shader_features() of the model's flags.)
bool package_signature(const Model *model, SignatureKind kind, Buffer *out);

// The version of PSV0, from 0 to 4.
uint32_t package_psv_version(const Model *model);

// The content of PSV0, as a struct whose tables are not laid out yet and as bytes. Not for libraries.
bool package_describe_psv(const Model *model, Psv *psv);
bool package_psv(const Model *model, Buffer *out);

// The content of a library's RDAT. The model may have got its subobjects after the analysis.
bool package_rdat(const Model *model, const ModelAnalysis *analysis, Buffer *out);

// Adds the subobjects that an RDAT part holds to the model. Ends like a decoder; see Problem.
bool package_read_subobjects(Model *model, Bytes bytes, Problem *problem);

// Corrects, in the model and in the module, shader flags that differ from what the code needs, and ViewID
// state that does not fit the signatures. Each change gets a note. The code must be verified.
bool package_refresh_metadata(Model *model);

bool package_has_debug_info(const IrModule *module);

typedef struct PackageOptions {
  Bytes root_signature;  // the content of RTS0, unless the model has its own
  bool reflection;       // add STAT
  bool strip_reflection; // leave names and annotations out of DXIL, as DXC's compiler does
  bool debug;            // if the module has debug information, add ILDB and ILDN

  // A container whose parts this one gets too, in the same order, instead of those chosen above. What can be
  // derived from the module is; the root signature, subobjects, reflection and all else are taken over.
  Bytes like;
} PackageOptions;

// Writes an unsigned container. The module's metadata must say what the model does. Afterwards the module
// lacks what DXIL may not hold (root signature, subobjects, debug information); with STAT, its code too.
bool package_module(Model *model, const PackageOptions *options, Buffer *out);

#endif
