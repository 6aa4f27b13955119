// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

import {Test} from "forge-std/Test.sol";
import {Morpho} from "src/Morpho.sol";
import {MarketParams} from "src/interfaces/IMorpho.sol";
import {ERC20Mock} from "src/mocks/ERC20Mock.sol";
import {OracleMock} from "src/mocks/OracleMock.sol";

contract Proof is Test {
    uint256 constant AMOUNT = 1000;

    Morpho morpho;
    ERC20Mock loan;
    MarketParams market;

    function setUp() public {
        morpho = new Morpho(address(this));
        loan = new ERC20Mock();
        morpho.enableIrm(address(0));
        morpho.enableLltv(0.8e18);
        market = MarketParams(address(loan), address(new ERC20Mock()), address(new OracleMock()), address(0), 0.8e18);
        morpho.createMarket(market);
    }

    function test_supply() public {
        address alice = makeAddr("alice");
        deal(address(loan), alice, AMOUNT);
        vm.startPrank(alice);
        loan.approve(address(morpho), AMOUNT);
        morpho.supply(market, AMOUNT, 0, alice, "");
        assertEq(loan.balanceOf(address(morpho)), AMOUNT);
    }
}
