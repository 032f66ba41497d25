"""Two changes to how numba compiles. docs/architecture.md lists the private names that they use.

numba optimises every function, and makes machine code of it, before it does both again inside each
caller. Here only kernels are optimised, once, which halves the wait on the first run. A kernel
also checks that its arrays are contiguous, so that Python may call it without working out types.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from numba import types
from numba.core import cgutils, compiler
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.registry import cpu_target
from numba.core.typed_passes import NativeLowering
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
"""No reference counts, no test for division by zero, and no entry point for C."""


def link_into_callers(function: Callable[..., Any], always_inline: bool) -> None:
    """Let compiled code call a Python function, which becomes part of each kernel that does."""

    @cache
    def compiled(*arguments: Any) -> Any:
        flags, target = compiler.Flags(), cpu_target.target_context
        options = {"nopython": True, "no_cpython_wrapper": True, "forceinline": always_inline}
        cpu_target.options.parse_as_flags(flags, OPTIONS | options)
        flags.no_compile = True
        library = _RoutineLibrary(target.codegen(), function.__qualname__)
        contexts = cpu_target.typing_context, target
        return compiler.compile_extra(*contexts, function, arguments, None, flags, {}, library)

    class Template(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, arguments: Any, keywords: Any) -> Any:
            # numba would compile the function again for each constant that it is called with.
            return compiled(*map(types.unliteral, arguments)).signature

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = compiled(*signature.args)
        context.add_linking_libs([result.library])
        return context.call_internal(builder, result.fndesc, signature, arguments)

    infer_global(function, types.Function(Template))
    lower_builtin(function, types.VarArg(types.Any))(call)


class KernelCompiler(compiler.Compiler):  # type: ignore[misc]
    """numba's own steps, with the library and the lowering below."""

    def define_pipelines(self) -> Any:
        state = self.state
        state.library = _KernelLibrary(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            (_CheckedLowering if step is NativeLowering else step, title)
            for step, title in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    """LLVM code that is optimised in one pass, after all that it calls has been linked in."""

    def _optimize_functions(self, module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _RoutineLibrary(_KernelLibrary):
    """LLVM code that is only ever linked into kernels."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _CheckedLower(Lower):  # type: ignore[misc]
    """Begins a kernel by raising TypeError if an array has gaps that its type does not allow."""

    def pre_lower(self) -> None:
        super().pre_lower()
        builder, has_gaps = self.builder, cgutils.false_bit
        for array in self._arrays(self.fndesc.argtypes, self.fnargs):
            size, strided = array.itemsize, cgutils.false_bit
            shape = cgutils.unpack_tuple(builder, array.shape)
            strides = cgutils.unpack_tuple(builder, array.strides)
            for length, stride in zip(reversed(shape), reversed(strides), strict=True):
                is_long = builder.icmp_signed(">", length, length.type(1))
                is_odd = builder.icmp_signed("!=", stride, size)
                strided = builder.or_(strided, builder.and_(is_long, is_odd))
                size = builder.mul(size, length)
            has_gaps = builder.or_(has_gaps, builder.and_(strided, cgutils.is_true(builder, size)))
        with cgutils.if_unlikely(builder, has_gaps):
            self.call_conv.return_user_exc(builder, TypeError, ("an array is not contiguous",))

    def _arrays(self, kinds: Any, values: Any) -> Iterator[Any]:
        """The arrays of a contiguous type among some arguments, and inside their tuples."""
        for kind, value in zip(kinds, values, strict=True):
            if isinstance(kind, types.BaseTuple):
                yield from self._arrays(kind, cgutils.unpack_tuple(self.builder, value, len(kind)))
            elif isinstance(kind, types.Array) and kind.layout == "C":
                yield self.context.make_array(kind)(self.context, self.builder, value)


@register_pass(mutates_CFG=True, analysis_only=False)
class _CheckedLowering(NativeLowering):  # type: ignore[misc]
    _name = "tagger_checked_lowering"
    lowering_class = _CheckedLower
